// The trade-off, the axes, progress and the tables.

/** Thins out very many dots, so that each small square of the plot keeps one. */
function thinned(dots) {
  if (dots.length < 3000) return dots;
  const place = (value, [low, high], steps) => Math.round(steps * (value - low) / (high - low || 1));
  const [xs, ys] = [extent(dots.map(dot => dot.x)), extent(dots.map(dot => dot.y))];
  return [...new Map(dots.map(dot => [place(dot.x, xs, 120) * 1000 + place(dot.y, ys, 60), dot])).values()];
}

const dotsOf = (label, data, colour, more = {}) => ({label, data, backgroundColor: colour, borderColor: colour, pointRadius: 2.5, ...more});
const FAINT = '#8c959f80';
const BASELINE = {pointStyle: 'rect', pointRadius: 5, isInFront: true};
// A ring hides none of the dots near the best point.
const RING = {pointRadius: 9, pointHoverRadius: 9, pointBackgroundColor: 'transparent', pointBorderWidth: 3, pointHoverBorderWidth: 3, isInFront: true};

// Of overlapping dots or bars only one counts, so that a click opens what the tooltip names.
// It is the nearest, but a dot of a set that `isInFront` goes before the crowd that it hides.
Chart.Interaction.modes.single = (chart, event, options, useFinalPosition) => {
  const pointer = Chart.helpers.getRelativePosition(event, chart);
  const rank = ({datasetIndex, element}) => {
    const centre = element.getCenterPoint();
    return [chart.data.datasets[datasetIndex].isInFront ? 0 : 1, Math.hypot(centre.x - pointer.x, centre.y - pointer.y)];
  };
  const hits = Chart.Interaction.modes.point(chart, event, options, useFinalPosition).map(hit => [hit, ...rank(hit)]);
  return hits.sort((a, b) => a[1] - b[1] || a[2] - b[2]).slice(0, 1).map(([hit]) => hit);
};
const ONE_AT_A_TIME = {mode: 'single', intersect: true};

/** A scatter plot whose dots each have a `point`, and perhaps the `row` of a trial, which a click opens. */
function drawDots(box, datasets, x, y) {
  const shown = datasets.filter(set => set.data.length > 0);
  const dots = shown.flatMap(set => set.data);
  const label = ({raw}) => `${raw.point.describe()} (${figure(raw.x)}, ${figure(raw.y)})`;
  const open = ({point, row}) => openPoint(point, row);
  box.draw('scatter', shown, {
    scales: {x: {...x, ...roomFor(dots.map(dot => dot.x))}, y: {...y, ...roomFor(dots.map(dot => dot.y))}},
    interaction: ONE_AT_A_TIME,
    plugins: {legend: {labels: {usePointStyle: true}}, tooltip: {callbacks: {label}}},
    onClick: (_, [hit]) => hit && open(shown[hit.datasetIndex].data[hit.index]),
  });
}

function paretoFront(dots, x, y) {
  // As `best --pareto` has it: eight digits count, and of equals the first stands for all.
  const [across, up] = [dot => x.sign * dot.x.toPrecision(8), dot => y.sign * dot.y.toPrecision(8)];
  let reached = -Infinity;
  return [...dots].sort((a, b) => across(b) - across(a) || up(b) - up(a) || a.point.number - b.point.number).filter(dot => {
    if (up(dot) <= reached) return false;
    reached = up(dot);
    return true;
  });
}

function tradeOffSection() {
  if (metrics.length < 2 || points.length === 0) return null;
  const plain = metrics.filter(metric => metric !== score);
  const mentioned = metric => (campaign.objective + campaign.constraints).includes(metric.label);
  const usual = [...new Set([...plain.filter(mentioned), ...plain.filter(m => /(?<!min)_gbps$/.test(m.name)), ...plain, ...metrics])];
  const names = metrics.map(metric => metric.label);
  const menus = [menu('Across', 'trade-x', names, metrics.indexOf(usual[0]), draw), menu('Up', 'trade-y', names, metrics.indexOf(usual[1]), draw)];
  const [box, list] = [chartBox('Each point by two metrics, with the best trade-offs'), el('details')];

  function draw() {
    const [x, y] = menus.map(each => metrics[each.select.selectedIndex]);
    const placed = some => some.map(point => ({point, x: point.mean(x), y: point.mean(y)})).filter(dot => dot.x != null && dot.y != null);
    const all = placed(points);
    const feasible = all.filter(dot => dot.point.feasible);
    const front = paretoFront(feasible, x, y);
    drawDots(box, [
      dotsOf('best point', placed(winner ? [winner] : []), COLOURS[1], RING),
      dotsOf('baseline', placed(baselines), '#000', BASELINE),
      dotsOf('best trade-offs', front, COLOURS[0], {showLine: true, borderWidth: 2, pointRadius: 4, isInFront: true}),
      dotsOf('other points', thinned(feasible), FAINT),
      dotsOf('breaks a constraint', thinned(all.filter(dot => !dot.point.feasible)), COLOURS[3], {pointStyle: 'crossRot', pointRadius: 4}),
    ], scale(titleOf(x), {grace: '3%'}), scale(titleOf(y), {grace: '3%'}));
    const rows = front.slice(0, 200).map(({point, x, y}) => [link(String(point.number), () => openPoint(point)), ...point.settings().map(pair => pair[1]), x, y]);
    fill(list, el('summary', {}, `The best trade-offs: ${counted(front.length, 'point')} that no other beats on both`),
      listing('The best trade-offs', ['point', ...axes.map(axis => axis.label), titleOf(x), titleOf(y)], rows));
  }

  return {nodes: [el('div.controls', {}, menus), box, list], draw};
}

function axesSection() {
  const shares = Object.entries(best?.axis_shares ?? {});
  if (shares.length === 0) return null;
  if (areEqual(extent(points.map(point => point.mean(score)).filter(mean => mean != null)))) {
    return [note(`No setting made a difference: all points scored within ${100 * EQUAL_WITHIN}% of each other.`)];
  }
  const labels = shares.map(([name, share]) => `${name}: ${Math.round(100 * share)}%`);
  const box = chartBox(labels.join(', '));
  const draw = () => box.draw('bar', [{data: shares.map(pair => 100 * pair[1]), backgroundColor: COLOURS[0], maxBarThickness: 32}],
    {indexAxis: 'y', plugins: {legend: {display: false}}, scales: {x: scale('share of the differences in score (%)', {min: 0})}}, labels);
  return {nodes: [note('The longer the bar, the more that setting moved the score. The bars need not add up to 100%.'), box], draw};
}

function progressSection() {
  if (!score) return null;
  const dots = lastAttempts.filter(row => score.values[row] != null).map(row => ({row, x: field('trial', row), y: score.values[row], point: pointOfRow(row)}));
  const tried = dots.filter(dot => dot.point.number != null);
  const records = [];
  for (const dot of tried.filter(dot => field('feasible', dot.row))) {
    if (records.length === 0 || score.sign * (dot.y - records[records.length - 1].y) > 0) records.push(dot);
  }
  if (records.length > 0) records.push({...records[records.length - 1], x: dots[dots.length - 1].x});
  const confirms = dot => field('role', dot.row) === 'confirmation';
  const box = chartBox('The score of each trial, and the best so far');
  const draw = () => drawDots(box, [
    curve('best so far', records, 0, {stepped: true, pointStyle: 'line'}),
    dotsOf('confirmation', tried.filter(confirms), COLOURS[1], {pointStyle: 'triangle', pointRadius: 5, isInFront: true}),
    dotsOf('baseline', thinned(dots.filter(dot => dot.point.number == null)), '#000', BASELINE),
    dotsOf('trial', thinned(tried.filter(dot => !confirms(dot))), FAINT),
  ], scale('trial (in the order of running)', {ticks: {precision: 0}}), scale(titleOf(score)));
  return {nodes: [note('Baselines should lie level. If they do not, something else on the fabric changed during the run.'), box], draw};
}

function tablesSection() {
  const MOST = 12;
  const own = winner && (columns.has('cct') ? field('cct', winner.rows[0]) : campaign.fixed.cct);
  const tables = Object.entries(data.tables).sort(([a], [b]) => (b === own) - (a === own));
  if (tables.length === 0) return null;
  const boxes = [chartBox('The delay at each table index'), chartBox('The rate at each table index')];
  const plot = (box, title, of) => box.draw('scatter',
    tables.slice(0, MOST).map(([name, delays], place) => curve(name === own ? `${name} (best point)` : name, delays.map((delay, x) => ({x, y: of(delay)})), place)),
    {scales: {x: scale('table index (CCTI)', {max: 127}), y: scale(title, {min: 0})}, plugins: {legend: {labels: {boxHeight: 0}}}});
  const draw = () => {
    plot(boxes[0], 'delay (packet times)', delay => delay);
    plot(boxes[1], 'rate (% of the link)', delay => 100 / (1 + delay));
  };
  return {nodes: [el('div.pair', {}, boxes), note('The rate assumes that the sender waits for that delay after each packet.', tables.length > MOST && ` ${MOST} of ${tables.length} tables are drawn.`)], draw};
}
