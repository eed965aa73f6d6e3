// One point, and one of its trials.

const pointView = {body: el('div'), trial: el('div'), chart: null};
const folderOf = row => `trials/${String(field('trial', row)).padStart(6, '0')}/`;
const fileLink = (row, name) => el('a', {href: folderOf(row) + encodeURIComponent(name)}, name);
const folded = (title, text, open) => el('details', open ? {open: ''} : {}, el('summary', {}, title), el('pre', {tabindex: 0}, text));

function drawFlows(box, flows) {
  const span = extent(flows.map(flow => flow.interval * flow.rates.length))[1];
  const [unit, perSecond] = span < 1 ? ['ms', 1000] : ['s', 1];
  const groups = [...groupBy(flows, flow => `${flow.workload} ${flow.group}`).values()];
  const curves = groups.flatMap((group, colour) => group.map((flow, place) => curve(
    `${flow.group} ${flow.from} \u2192 ${flow.to}`,
    flow.rates.map((y, i) => ({x: (i + 1) * flow.interval * perSecond, y})), colour,
    {borderDash: DASHES[(place + colour) % DASHES.length], listed: flows.length <= 10 || place === 0})));
  box.draw('scatter', curves, {
    scales: {x: scale(`${campaign.notice ? 'simulated ' : ''}time, from the start of the warm-up (${unit})`, {min: 0}), y: scale('rate (Gb/s)', {min: 0, grace: '3%'})},
    plugins: {
      legend: {labels: {boxHeight: 0, filter: item => curves[item.datasetIndex].listed}},
      tooltip: {callbacks: {label: ({dataset, raw}) => `${dataset.label}: ${raw.y} Gb/s`}},
    },
  });
}

function portTables({ports, counters}) {
  if (ports.length + counters.length === 0) return null;
  return [el('h3', {}, 'The ports that waited longest'),
    counters.length > 0 && listing('Port counters', ['port', 'peer', 'waited (device ticks)', 'sent (bytes)', 'discarded (packets)'], counters),
    ports.length > 0 && listing('Simulated ports', ['port', 'peer', 'workload', 'waited (\u00b5s)', 'busy (share of the time)'],
      ports.map(([workload, port, peer, ...figures]) => [port, peer, workload, ...figures]))];
}

const metricPairs = valueOf => pairs(metrics.filter(metric => valueOf(metric) != null)
  .map(metric => [metric.unit ? titleOf(metric) : metric.label, figure(valueOf(metric))]));

function trialWarnings(row) {
  const isUnverified = field('status', row) === 'ok' && !field('verified', row) && campaign.fabric !== 'model';
  return [
    field('reason', row),
    superseded.has(row) && 'This trial was run again later, and does not count.',
    isUnverified && 'Not verified: the settings were not read back from the fabric.',
    field('unsettled', row) && 'Unsettled: the rates were still changing when the trial ended, so its figures are less sure.',
    ...warningsOf(row),
  ].filter(Boolean).map(text => el('p.warning', {}, text));
}

function rawOutput(row) {
  const output = data.output[field('trial', row)];
  const files = campaign.workloads.flatMap(name => [`${name}.out`, `${name}.err`]);
  return files.length > 0 && [
    el('h3', {}, 'Raw output and files'),
    Object.entries(output ?? {}).filter(([name]) => !name.startsWith('files/')).map(([name, text]) => folded(name, text, field('reason', row) != null)),
    note(output ? 'In ' : 'This page has no room for the raw output of every trial. It is in ',
      el('a', {href: folderOf(row)}, folderOf(row)), ':', files.flatMap(name => [' ', fileLink(row, name)])),
  ];
}

function showTrial(row) {
  const trace = traceOf(row);
  const flows = trace?.flows.filter(flow => flow.rates.length > 0) ?? [];
  const hasOwnFigures = pointOfRow(row).rows.length > 1 && field('status', row) === 'ok';
  pointView.chart?.dispose();
  pointView.chart = flows.length > 0 ? chartBox('The rate of each flow over time') : null;
  fill(pointView.trial,
    el('h3', {}, `Trial ${field('trial', row)}: ${field('status', row)}`),
    trialWarnings(row),
    trace?.problem && el('p.warning', {}, trace.problem),
    hasOwnFigures && el('details', {}, el('summary', {}, 'The metrics of this trial alone'), metricPairs(metric => metric.values[row])),
    pointView.chart,
    trace?.all > trace?.flows.length && note(`${trace.flows.length} of ${trace.all} flows are drawn.`),
    trace ? portTables(trace) : note('This page has no room for the flows and ports of every trial. To see them: ',
      el('code', {}, `ibccsweep show DIR ${field('point', row) ?? field('baseline', row)}`)),
    rawOutput(row));
  if (pointView.chart) drawFlows(pointView.chart, flows);
}

function showPoint(point, row = point.good[0] ?? point.rows[0]) {
  const names = point.rows.map(each => `${field('trial', each)} (${field('status', each)})`);
  const trials = menu('Trial', 'point-trial', names, point.rows.indexOf(row), () => {
    recordAddress(point, point.rows[trials.select.selectedIndex]);
    showTrial(point.rows[trials.select.selectedIndex]);
  });
  fill(document.querySelector('#point h2'), point.name[0].toUpperCase() + point.name.slice(1), point === winner && ', the best');
  fill(pointView.body,
    el('div.pair', {},
      el('div', {}, el('h3', {}, 'Settings'), pairs(point.settings()),
        point.good.length > 0 && [el('h3', {}, point.good.length > 1 ? `The mean of ${point.good.length} trials` : 'Metrics'), metricPairs(metric => point.mean(metric))]),
      el('div', {}, el('h3', {}, 'Its config against the base file'), configOf(point))),
    point.rows.length > 1 && el('div.controls', {}, trials), pointView.trial);
  showTrial(row);
}

/** address.js chooses the point. */
const pointSection = () => data.rows > 0 ? [pointView.body] : null;
