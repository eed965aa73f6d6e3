// The trials, a page at a time.

const PAGE = 25;
const TESTS = {
  '<': (a, b) => a < b, '<=': (a, b) => a <= b, '>': (a, b) => a > b, '>=': (a, b) => a >= b,
  '=': (a, b) => a === b, '==': (a, b) => a === b, '!=': (a, b) => a !== b,
};

/** A test of rows for `threshold>8`, or for a word that any text may hold. */
function filterFor(term) {
  const [, name, operator, typed] = term.match(/^(\w+)(<=|>=|!=|==|<|>|=)['"]?(.*?)['"]?$/) ?? [];
  if (!name) {
    const found = data.columns.filter(column => column.levels).map(column => [column, column.levels.map(level => String(level ?? '').toLowerCase().includes(term))]);
    return row => found.some(([column, levels]) => levels[column.values?.[row] ?? 0]);
  }
  const column = data.columns.find(each => each.name === name || each.label === name);
  if (!column) throw new RangeError(`There is no column ${name}.`);
  if (typed === '') return () => true;
  return row => {
    const value = valueAt(column, row);
    if (value == null) return operator === '!=';
    return typeof value === 'number' ? TESTS[operator](value, Number(typed)) : TESTS[operator](String(value).toLowerCase(), typed);
  };
}

/** Rows with no value come last either way. */
function sortedBy(rows, column, direction) {
  return rows.map(row => [valueAt(column, row), row]).sort(([a], [b]) => {
    if (a == null || b == null) return (a == null) - (b == null);
    return direction * ((a > b) - (a < b));
  }).map(pair => pair[1]);
}

function trialsSection() {
  if (data.rows === 0) return null;
  const varies = name => allRows.some(row => field(name, row) !== field(name, 0));
  const shown = [...['trial', 'point', 'status'].map(name => columns.get(name)), ...axes, ...metrics,
    ...['repeat', 'role', 'verified'].filter(varies).map(name => columns.get(name)),
    ...(campaign.constraints ? [columns.get('feasible')] : []),
    ...(columns.get('reason').levels.some(Boolean) ? [columns.get('reason')] : [])];
  let [key, direction, page] = [score ?? shown[0], score ? -score.sign : 1, 0];
  let [ordered, rows] = [sortedBy(allRows, key, direction), []];
  const [holder, count] = [el('div'), el('p.quiet', {id: 'trial-count', role: 'status'})];
  const filter = el('input', {id: 'filter', type: 'search', placeholder: 'such as: threshold>8 status=ok mellanox', oninput: select});
  const turn = by => el('button', {onclick: () => draw(page += by)}, by < 0 ? 'Previous' : 'Next');
  const [previous, next] = [turn(-1), turn(1)];

  function sort(column) {
    direction = column === key ? -direction : column.kind === 'metric' ? -column.sign : 1;
    key = column;
    ordered = sortedBy(allRows, key, direction);
    select();
    holder.querySelector('[aria-sort] button').focus();
  }

  function select() {
    page = 0;
    try {
      const terms = filter.value.toLowerCase().replace(/\s*([<>!=]+)\s*/g, '$1').split(/\s+/);
      const tests = terms.filter(term => term && term !== 'and').map(filterFor);
      rows = ordered.filter(row => tests.every(test => test(row)));
      draw();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      fill(count, error.message);
    }
  }

  function heading(column) {
    const order = column === key ? {'aria-sort': direction > 0 ? 'ascending' : 'descending'} : {};
    return el(column.name === 'reason' ? 'th.text' : 'th', {scope: 'col', ...order},
      el('button', {onclick: () => sort(column)}, column.label), el('small', {}, unitOf(column) || '\u00a0'));
  }

  function cell(column, row) {
    const value = valueAt(column, row);
    if (column.name === 'point') return link(String(value ?? field('baseline', row)), () => openPoint(pointOfRow(row), row));
    if (column.name === 'reason') return el('td.long', {}, value);
    return column.kind === 'axis' && value != null ? String(value) : value;
  }

  function draw() {
    const some = rows.slice(page * PAGE, (page + 1) * PAGE);
    const left = holder.firstChild?.scrollLeft ?? 0;
    fill(holder, listing('Trials', shown.map(heading), some.map(row => shown.map(column => cell(column, row))))).firstChild.scrollLeft = left;
    fill(count, rows.length === 0 ? 'No trial matches.' : `${page * PAGE + 1} to ${page * PAGE + some.length} of ${counted(rows.length, 'trial')}`);
    previous.disabled = page === 0;
    next.disabled = (page + 1) * PAGE >= rows.length;
  }

  return {nodes: [el('div.controls', {}, el('label', {}, 'Filter', filter), previous, next), count, holder], draw: select};
}
