// The names that the filter knows, and the short forms that it takes beside the expressions of `list --where`.

const lowered = value => String(value ?? '').toLowerCase();

const nameableColumns = [...data.columns, ...data.fixedColumns.map(column => ({...column, values: column.baselines}))];
const columnCalled = name => nameableColumns.find(each => each.label === lowered(name)) ?? nameableColumns.find(each => each.name === lowered(name));

function columnOperand(column) {
  const levels = column.levels?.map((level, place) => column.numbers?.[place] ?? (typeof level === 'boolean' ? Number(level) : level));
  return {column, isColumn: true, at: row => valueAt({levels, values: column.values}, row)};
}

/** The words that a column holds. The table shows a baseline's name as its point. */
const wordsOf = column => (column.name === 'point' ? ['cc-off', 'current'] : column.levels ?? []).filter(isText);
const holdsWords = column => wordsOf(column).length > 0 || column.kind === 'word' && !column.levels.some(level => typeof level === 'boolean');

/** `status=ok`: the word needs no quotes, and its case does not count. Part of a reason is enough. */
function equalsWord(column, word) {
  return {at(row) {
    const value = valueAt(column, row) ?? (column.name === 'point' ? field('baseline', row) : null);
    if (value == null) return null;
    return flag(column.name === 'reason' ? lowered(value).includes(lowered(word)) : lowered(value) === lowered(word));
  }};
}

/** Finds part of any text, or a whole number as the table shows it. */
function searchFor(typed) {
  const word = lowered(typed);
  const texts = data.columns.filter(column => column.levels && column.kind !== 'unlisted').map(column =>
    [column, column.levels.map(level => typeof level === 'number' ? String(level) === word : lowered(level).includes(word))]);
  const numbers = Number.isNaN(Number(word)) ? [] : [columns.get('trial'), columns.get('point'), ...metrics];
  return {at: row => flag(texts.some(([column, found]) => found[column.values?.[row] ?? 0])
    || numbers.some(column => column.values[row] === Number(word) || figure(column.values[row]) === word))};
}
