// A metric over two axes. It is a table, so that it can be read out, walked by keyboard and printed.

// The colours are viridis, whose lightness rises evenly.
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

/** The best of the points that share a cell. Without a value, one that failed stands for them. */
function cellOf(members, metric, sign) {
  const valued = members.map(point => ({point, mean: point.mean(metric)})).filter(each => each.mean != null)
    .map(each => ({...each, merit: sign * each.mean}));
  // The winner was chosen on fresh trials, or among equals, so its mean need not be the highest.
  const chosen = valued.find(each => each.point === winner && metric === score)
    ?? valued.reduce((leader, each) => beats(each, leader) ? each : leader, null);
  const failing = members.filter(point => point.failed.length > 0);
  return {point: failing[0] ?? members[0], ...chosen, failing};
}

function cellsOf(chosen, metric, sign, across, down) {
  const width = across.labels.length;
  const groups = groupBy(chosen, point => down.of(point) * width + across.of(point));
  return down.labels.map((_, row) => across.labels.map((_, column) => cellOf(groups.get(row * width + column) ?? [], metric, sign)));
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
    event.currentTarget.querySelector('[tabindex="0"]').tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
    return;
  }
}

/** `share` goes from 0 for the worst value to 1 for the best. */
function heatCell(cell, share, isTop) {
  if (!cell.point) return el('td.empty', {title: 'not tried'}, '\u00b7');
  const failures = cell.failing.length > 0 ? `; trials of ${counted(cell.failing.length, 'point')} failed here` : '';
  const button = text => el('button', {tabindex: -1, title: cell.point.describe() + failures, onclick: () => openPoint(cell.point)}, text);
  if (cell.mean == null) return failures ? el('td.failed', {}, button('\u2715 failed')) : el('td.empty', {}, button('no value'));
  const text = (isTop ? '\u2605' : '') + figure(cell.mean) + (cell.point.feasible ? '' : '\u2020') + (failures ? '\u2715' : '');
  return el(isTop ? 'td.top' : 'td', {style: `background: ${rampColour(share)}; color: ${share < 0.45 ? '#fff' : '#000'}`}, button(text));
}

/** The ramp runs from the lowest value to the highest, whichever of them is better. */
function heatScale(metric, sign, [low, high]) {
  if (areEqual([low, high])) return [`${titleOf(metric)}: all cells are within ${100 * EQUAL_WITHIN}% of each other, so they have one colour.`];
  const ramp = el('span.ramp', {style: `background: linear-gradient(to ${sign > 0 ? 'right' : 'left'}, ${RAMP.map(colour => `rgb(${colour})`)})`});
  const [left, right] = sign > 0 ? ['worst', 'best'] : ['best', 'worst'];
  return [`${titleOf(metric)}: ${left} ${figure(low)}`, ramp, `${figure(high)} ${right}.`];
}

function heatMarks(cells, top, isWinner) {
  return [
    top && (isWinner ? `\u2605 is ${winner.name}, the best of the run.` : '\u2605 is the best in this map.'),
    cells.some(cell => cell.mean != null && !cell.point.feasible) && '\u2020 breaks a constraint.',
    cells.some(cell => cell.failing.length > 0) && '\u2715 marks failed trials.',
    cells.some(cell => !cell.point) && '\u00b7 was not tried.',
  ].filter(Boolean).join(' ');
}

/** `sign` is 1 if higher values are better, and -1 if lower ones are. */
function heatTable(chosen, metric, sign, x, y) {
  if (chosen.length === 0) return [note('No point with these values was tried.')];
  const [across, down] = [bandsOf(x), bandsOf(y)];
  const cells = cellsOf(chosen, metric, sign, across, down);
  const filled = cells.flat().filter(cell => cell.mean != null);
  const span = extent(filled.map(cell => cell.mean));
  const [low, high] = extent(filled.map(cell => cell.merit));
  const winning = filled.find(cell => cell.point === winner && metric === score);
  const top = winning ?? (areEqual(span) ? null : filled.reduce((leader, cell) => beats(cell, leader) ? cell : leader));
  const draw = cell => heatCell(cell, areEqual(span) ? 0.5 : (cell.merit - low) / (high - low), cell === top);
  const table = el('table.heat', {onkeydown: walkCells},
    el('caption', {}, el('span', {}, titleOf(x))),
    el('thead', {}, el('tr', {}, el('th.corner', {}, y && titleOf(y)), across.labels.map(text => el('th', {scope: 'col'}, text)))),
    el('tbody', {}, cells.map((row, i) => el('tr', {}, el('th', {scope: 'row'}, down.labels[i]), row.map(draw)))));
  (table.querySelector('.top button') ?? table.querySelector('button')).tabIndex = 0;
  return [el('div.scroll', {}, table),
    el('p.quiet', {id: 'heat-legend'}, filled.length > 0 && heatScale(metric, sign, span), ' ', heatMarks(cells.flat(), top, winning != null))];
}

function heatMapSection() {
  if (axes.length === 0 || metrics.length === 0 || points.length === 0) return null;
  const [holds, picture] = [el('div.controls'), el('div')];
  const names = axes.map(axis => axis.label);
  const varied = new Set(axes.filter(axis => triedLevels(axis).length > 1));
  const weighty = [...axes].sort((a, b) => varied.has(b) - varied.has(a) || shareOf(b) - shareOf(a))
    .slice(0, 2).sort((a, b) => b.levels.length - a.levels.length);
  const metric = menu('Metric', 'heat-metric', metrics.map(each => each.label), 0, draw);
  const way = menu('Better is', 'heat-way', ['assumed', 'higher', 'lower'], 0, draw);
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
    const plotted = metrics[metric.select.selectedIndex];
    way.hidden = plotted === score;
    fill(way.select.options[0], `${plotted.sign > 0 ? 'higher' : 'lower'} (assumed)`);
    fill(picture, heatTable(chosen, plotted, [plotted.sign, 1, -1][way.hidden ? 0 : way.select.selectedIndex], ...shown),
      remarks.length > 0 && note(`Each cell is one point's mean of this metric, with ${new Intl.ListFormat('en').format(remarks)}.`));
  }

  fill(holds, metric, way, x, y, held.map(each => each.control));
  return {nodes: [holds, picture], draw};
}
