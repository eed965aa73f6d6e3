// A metric over two axes. It is a table, so that it can be read out, walked by keyboard and printed.

// Viridis, which is even in lightness.
const RAMP = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const MOST_BANDS = 40;

function rampColour(share) {
  const at = Math.min(Math.floor(share * 4), 3);
  return `rgb(${RAMP[at].map((low, i) => Math.round(low + (RAMP[at + 1][i] - low) * (share * 4 - at)))})`;
}

/** The levels of an axis that some point has, numbers in rising order. */
function triedLevels(axis) {
  const order = (a, b) => Number(axis.levels[a]) - Number(axis.levels[b]) || a - b;
  return [...new Set(points.map(point => point.level(axis)))].sort(order);
}

/** The rows or columns for an axis. On a long one, neighbouring values share a band. */
function bandsOf(axis) {
  if (!axis) return {labels: [''], of: () => 0};
  const levels = triedLevels(axis);
  const size = Math.ceil(levels.length / MOST_BANDS);
  const places = new Map(levels.map((level, i) => [level, Math.floor(i / size)]));
  const label = band => [...new Set([band[0], band[band.length - 1]])].map(level => axis.levels[level]).join('\u2013');
  return {labels: [...groupBy(levels, level => places.get(level)).values()].map(label), of: point => places.get(point.level(axis))};
}

const beats = (a, b) => !b || (a.point.feasible === b.point.feasible ? a.merit > b.merit : a.point.feasible);

function bestInEachCell(chosen, metric, across, down) {
  const cells = down.labels.map(() => across.labels.map(() => null));
  for (const point of chosen) {
    const mean = point.mean(metric);
    const row = cells[down.of(point)];
    const cell = {point, mean, merit: metric.sign * mean};
    if (mean != null && beats(cell, row[across.of(point)])) row[across.of(point)] = cell;
  }
  return cells;
}

/** The map is one stop of the Tab key, and the arrow keys move within it. */
function walkCells(event) {
  const step = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]}[event.key];
  if (!step) return;
  event.preventDefault();
  const rows = event.currentTarget.rows;
  for (let cell = event.target.parentNode; cell;) {
    cell = rows[cell.parentNode.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
    const next = cell?.querySelector('button');
    if (!next) continue;
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
    return;
  }
}

function heatTable(chosen, metric, x, y) {
  const [across, down] = [bandsOf(x), bandsOf(y)];
  const cells = bestInEachCell(chosen, metric, across, down);
  const filled = cells.flat().filter(Boolean);
  if (filled.length === 0) return [note('No point with these values has this metric.')];
  const [low, high] = extent(filled.map(cell => cell.merit));
  const top = filled.reduce((leader, cell) => beats(cell, leader) ? cell : leader);
  const draw = cell => {
    if (!cell) return el('td');
    const share = high > low ? (cell.merit - low) / (high - low) : 1;
    const text = (cell === top ? '\u2605' : '') + figure(cell.mean) + (cell.point.feasible ? '' : '\u2020');
    return el(cell === top ? 'td.top' : 'td', {style: `background: ${rampColour(share)}; color: ${share < 0.45 ? '#fff' : '#000'}`},
      el('button', {tabindex: cell === top ? 0 : -1, title: cell.point.describe(), onclick: () => openPoint(cell.point)}, text));
  };
  const table = el('table.heat', {onkeydown: walkCells},
    el('caption', {}, titleOf(x)),
    el('thead', {}, el('tr', {}, el('th.corner', {}, y && titleOf(y)), across.labels.map(text => el('th', {scope: 'col'}, text)))),
    el('tbody', {}, cells.map((row, i) => el('tr', {}, el('th', {scope: 'row'}, down.labels[i]), row.map(draw)))));
  const ramp = el('span.ramp', {style: `background: linear-gradient(to right, ${RAMP.map(colour => `rgb(${colour})`)})`});
  return [el('div.scroll', {}, table),
    note(`${titleOf(metric)}: worst ${figure(metric.sign * low)}`, ramp, `best ${figure(metric.sign * high)}, at \u2605.`,
      filled.some(cell => !cell.point.feasible) && ' \u2020 breaks a constraint.')];
}

function heatMapSection() {
  if (axes.length === 0 || metrics.length === 0 || points.length === 0) return null;
  const [holds, picture] = [el('div.controls'), el('div')];
  const names = axes.map(axis => axis.label);
  const weighty = [...axes].sort((a, b) => shareOf(b) - shareOf(a)).slice(0, 2).sort((a, b) => b.levels.length - a.levels.length);
  const metric = menu('Metric', 'heat-metric', metrics.map(each => each.label), 0, draw);
  const x = menu('Across', 'heat-x', names, axes.indexOf(weighty[0]), () => keepApart(x, y));
  const y = menu('Down', 'heat-y', names, axes.indexOf(weighty[1]), () => keepApart(y, x));
  y.hidden = axes.length < 2;
  const held = axes.map(axis => {
    const levels = triedLevels(axis);
    return {axis, levels, control: menu(axis.label, `hold-${axis.name}`, ['at its best', ...levels.map(level => String(axis.levels[level]))], 0, draw)};
  });

  function keepApart(changed, other) {
    const place = changed.select.selectedIndex;
    if (other.select.selectedIndex === place) other.select.selectedIndex = place === 0 ? 1 : 0;
    draw();
  }

  function draw() {
    const shown = [axes[x.select.selectedIndex], axes.length > 1 ? axes[y.select.selectedIndex] : null];
    let chosen = points;
    const remarks = [];
    for (const {axis, levels, control} of held) {
      control.hidden = shown.includes(axis);
      if (control.hidden) continue;
      const level = levels[control.select.selectedIndex - 1];
      if (level !== undefined) chosen = chosen.filter(point => point.level(axis) === level);
      remarks.push(level === undefined ? `${axis.label} at its best` : `${axis.label} = ${axis.levels[level]}`);
    }
    fill(picture, heatTable(chosen, metrics[metric.select.selectedIndex], ...shown),
      remarks.length > 0 && note(`Each cell is one point's mean of this metric, with ${remarks.join(', and ')}.`));
  }

  fill(holds, metric, x, y, held.map(each => each.control));
  return {nodes: [holds, picture], draw};
}
