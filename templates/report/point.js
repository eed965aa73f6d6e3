// One point, and one of its trials.

const pointView = {body: el('div'), trial: el('div'), chart: null};
const folderOf = row => `trials/${String(field('trial', row)).padStart(6, '0')}/`;
const fileLink = (row, name) => el('a', {href: folderOf(row) + encodeURIComponent(name)}, name);
const folded = (title, text, open) => el('details', open ? {open: ''} : {}, el('summary', {}, title), el('pre', {tabindex: 0}, text));

function configDifference(point) {
  if (campaign.imported) return [note('An imported index lists only the settings on the left, and the fixed ones below.')];
  const whole = note('The whole file, without its keys: ', fileLink(point.rows[0], 'opensm.conf'));
  const place = data.configs.points.indexOf(point.number);
  if (place < 0) return [whole];
  const [changes, zeros] = [[], []];
  for (const option of data.configs.options) {
    const value = valueAt(option, place);
    if (value === option.base) continue;
    const lines = option.base == null && value === '0' && / \d+$/.test(option.name) ? zeros : changes;
    if (option.base != null) lines.push(`-${option.name} ${option.base}`);
    lines.push(`+${option.name} ${value}`);
  }
  return [el('pre', {id: 'difference', tabindex: 0}, changes.join('\n') || 'None.'),
    zeros.length > 0 && folded(`And ${counted(zeros.length, 'line')} of zeros for single SLs`, zeros.join('\n')), whole];
}

function drawFlows(box, flows) {
  const span = extent(flows.map(flow => flow.interval_s * flow.series_gbps.split(',').length))[1];
  const [unit, perSecond] = span < 1 ? ['ms', 1000] : ['s', 1];
  const groups = [...groupBy(flows, flow => `${flow.workload} ${flow.group}`).values()];
  const curves = groups.flatMap((group, colour) => group.map((flow, place) => curve(
    `${flow.group} ${flow.from} \u2192 ${flow.to}`,
    flow.series_gbps.split(',').map((rate, i) => ({x: (i + 1) * flow.interval_s * perSecond, y: Number(rate)})), colour,
    {borderDash: DASHES[(place + colour) % DASHES.length], listed: flows.length <= 10 || place === 0})));
  box.draw('scatter', curves, {
    scales: {x: scale(`${campaign.notice ? 'simulated ' : ''}time, from the start of the warm-up (${unit})`, {min: 0}), y: scale('rate (Gb/s)', {min: 0, grace: '3%'})},
    plugins: {
      legend: {labels: {boxHeight: 0, filter: item => curves[item.datasetIndex].listed}},
      tooltip: {callbacks: {label: ({dataset, raw}) => `${dataset.label}: ${raw.y} Gb/s`}},
    },
  });
}

function portsTable(ports) {
  const headings = {workload: 'workload', from: 'port', to: 'peer', wait_us: 'waited (\u00b5s)', busy: 'busy (share of the time)',
    xmit_wait: 'waited (device ticks)', xmit_bytes: 'sent (bytes)', xmit_discards: 'discarded (packets)'};
  const keys = Object.keys(headings).filter(key => key in ports[0]);
  return listing('The hottest ports', keys.map(key => headings[key]), ports.map(port => keys.map(key => port[key])));
}

function showTrial(row) {
  const details = data.details[field('trial', row)];
  const flows = details?.flows.filter(flow => flow.series_gbps) ?? [];
  const files = campaign.workloads.flatMap(name => [`${name}.out`, `${name}.err`]);
  const reason = field('reason', row);
  pointView.chart?.dispose();
  pointView.chart = flows.length > 0 ? chartBox('The rate of each flow over time') : null;
  fill(pointView.trial,
    el('h3', {}, `Trial ${field('trial', row)}: ${field('status', row)}`),
    reason && el('p.warning', {}, reason),
    details?.notes.map(text => note(text)),
    pointView.chart,
    details?.all_flows > details?.flows.length && note(`${details.flows.length} of ${details.all_flows} flows are drawn.`),
    details?.ports.length > 0 && [el('h3', {}, 'The hottest ports'), portsTable(details.ports)],
    files.length > 0 && [
      el('h3', {}, 'Raw output and files'),
      ...Object.entries(details?.files ?? {}).map(([name, text]) => folded(name, text, reason != null)),
      note(details ? 'In ' : 'This file holds the output and rates of the leaders, baselines and failures. The rest are in ',
        el('a', {href: folderOf(row)}, folderOf(row)), ':', files.flatMap(name => [' ', fileLink(row, name)])),
    ]);
  if (pointView.chart) drawFlows(pointView.chart, flows);
}

function showPoint(point, row = point.good[0] ?? point.rows[0]) {
  const names = point.rows.map(each => `${field('trial', each)} (${field('status', each)})`);
  const trials = menu('Trial', 'point-trial', names, point.rows.indexOf(row), () => showTrial(point.rows[trials.select.selectedIndex]));
  const means = metrics.filter(metric => point.mean(metric) != null).map(metric => [metric.unit ? titleOf(metric) : metric.label, figure(point.mean(metric))]);
  fill(document.querySelector('#point h2'), point.name[0].toUpperCase() + point.name.slice(1), point === winner && ', the best');
  fill(pointView.body,
    el('div.pair', {},
      el('div', {}, el('h3', {}, 'Settings'), pairs(point.settings()),
        means.length > 0 && [el('h3', {}, point.good.length > 1 ? `The mean of ${point.good.length} trials` : 'Metrics'), pairs(means)]),
      el('div', {}, el('h3', {}, 'Its config against the base file'), configDifference(point))),
    point.rows.length > 1 && el('div.controls', {}, trials), pointView.trial);
  showTrial(row);
}

/** Shows it, and takes the reader there. The browser's Back button returns. */
function openPoint(point, row) {
  showPoint(point, row);
  history.pushState(null, '', `#point-${point.number ?? field('baseline', point.rows[0])}`);
  document.getElementById('point').scrollIntoView();
  document.querySelector('#point h2').focus({preventScroll: true});
}

function pointSection() {
  if (data.rows === 0) return null;
  const linked = byKey.get(Number(location.hash.match(/^#point-(\d+)$/)?.[1]));
  const draw = () => {
    showPoint(linked ?? winner ?? points[0] ?? baselines[0]);
    if (linked) requestAnimationFrame(() => document.getElementById('point').scrollIntoView());
  };
  return {nodes: [pointView.body], draw};
}
