// The data, which src/report/html/page_data.cpp writes. It has a row for each trial, in `columns`.
// A column has `values` by row; with `levels`, those are places in that list, and a column with a
// single level has none. `fixedColumns` are the settings that are no axes. `best` is what
// `best --json` prints. `output` and `traces` are there for
// as many trials as fit. A metric's `sign` is 1 if more of it is better, and -1 if less is.

const data = JSON.parse(document.getElementById('data').textContent);
const campaign = data.campaign;
const best = data.best;
// The index spells a list as ['one', 'it''s two'].
const itemsOf = text => text.startsWith("['") ? text.slice(2, -2).split("', '").map(item => item.replaceAll("''", "'")) : [text];
const constraints = campaign.constraints ? itemsOf(campaign.constraints) : [];

const wordColumn = (name, levels, values) => ({name, label: name, kind: 'word', unit: '', levels, values});
data.columns.push(
  wordColumn('unsettled', [false, true], data.warnings.unsettled),
  wordColumn('warnings', data.warnings.lists.map(list => list.join('; ') || null), data.warnings.places));
const warningsOf = row => data.warnings.lists[data.warnings.places[row]];

const valueAt = (column, row) => column.levels ? column.levels[column.values?.[row] ?? 0] : column.values[row];
const columns = new Map(data.columns.map(column => [column.name, column]));
const field = (name, row) => valueAt(columns.get(name), row);
const allRows = Array.from({length: data.rows}, (_, row) => row);
const superseded = new Set(data.superseded);
const lastAttempts = allRows.filter(row => !superseded.has(row));
const axes = data.columns.filter(column => column.kind === 'axis');
const metrics = data.columns.filter(column => column.kind === 'metric' && column.values.some(value => value != null));
const score = metrics.find(column => column.name === 'score');

const unitOf = column => column.unit.replace(/\bus$/, '\u00b5s');

function titleOf(column) {
  let unit = unitOf(column);
  if (!unit && column.kind === 'metric') unit = column === score ? campaign.objective : 'as the benchmark gave it';
  return unit ? `${column.label} (${unit})` : column.label;
}

/** A point, or a baseline, with the rows of its trials. */
class Point {
  constructor(rows) {
    this.rows = rows;
    this.number = field('point', rows[0]);
    this.name = this.number == null ? `baseline ${field('baseline', rows[0])}` : `point ${this.number}`;
    this.good = rows.filter(row => !superseded.has(row) && field('status', row) === 'ok');
    this.failed = rows.filter(row => !superseded.has(row) && field('status', row) !== 'ok');
    this.feasible = 2 * this.good.filter(row => field('feasible', row)).length > this.good.length;
  }

  mean(metric) {
    const values = this.good.map(row => metric.values[row]).filter(value => value != null);
    return values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : null;
  }

  /** Its place among the levels of an axis. */
  level(axis) {
    return axis.values?.[this.rows[0]] ?? 0;
  }

  settings() {
    return axes.map(axis => [axis.label, String(valueAt(axis, this.rows[0]) ?? '\u2013')]);
  }

  describe() {
    return `${this.name}: ${this.settings().map(pair => pair.join('=')).join(' ')}`;
  }
}

const keyOfRow = row => field('point', row) ?? JSON.stringify([field('baseline', row), axes.map(axis => valueAt(axis, row))]);
const byKey = new Map([...groupBy(allRows, keyOfRow)].map(([key, rows]) => [key, new Point(rows)]));
const pointOfRow = row => byKey.get(keyOfRow(row));
const points = [...byKey.values()].filter(point => point.number != null);
const baselines = [...byKey.values()].filter(point => point.number == null);
const winner = best ? byKey.get(best.point) : null;
const shareOf = axis => best?.axis_shares[axis.name] ?? 0;
