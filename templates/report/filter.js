// Turns what is typed into the filter of the trials into a choice of rows.

const COMPARISONS = {
  '<': (a, b) => a < b, '<=': (a, b) => a <= b, '>': (a, b) => a > b, '>=': (a, b) => a >= b,
  '=': (a, b) => a === b, '==': (a, b) => a === b, '!=': (a, b) => a !== b, '<>': (a, b) => a !== b,
};
// `name>value`, `trial 7`, a phrase in quotes, or a word.
const TERM = /(\w+)\s*(<=|>=|!=|<>|==|<|>|=)\s*("[^"]*"|'[^']*'|\S*)|(trial|point)[ -](\d+)\b|"[^"]*"|'[^']*'|\S+/g;

const lowered = value => String(value ?? '').toLowerCase();
const unquoted = text => text.replace(/^(["'])(.*)\1$/, '$2');

/** A setting that is the same in all trials counts as a column too. */
function columnCalled(name) {
  const fixed = Object.entries(campaign.fixed).find(([key]) => lowered(key) === name);
  return data.columns.find(each => lowered(each.name) === name || lowered(each.label) === name) ?? (fixed && {levels: [fixed[1]]});
}

/** Finds part of any text, or a whole number as the table shows it. */
function containing(word) {
  const texts = data.columns.filter(column => column.levels).map(column =>
    [column, column.levels.map(level => typeof level === 'number' ? String(level) === word : lowered(level).includes(word))]);
  const numbers = Number.isNaN(Number(word)) ? [] : [columns.get('trial'), columns.get('point'), ...metrics];
  return row => texts.some(([column, found]) => found[column.values?.[row] ?? 0])
    || numbers.some(column => column.values[row] === Number(word) || figure(column.values[row]) === word)
    || (word === 'unsettled' && field('unsettled', row));
}

function comparing(column, operator, typed) {
  const [compare, number] = [COMPARISONS[operator], Number(typed)];
  const isOrder = !['=', '==', '!=', '<>'].includes(operator);
  return row => {
    const value = valueAt(column, row) ?? (column.name === 'point' ? field('baseline', row) : null);
    if (value == null) return !isOrder && compare(null, typed);
    if (Number.isNaN(number) || typeof value === 'boolean' || Number.isNaN(Number(value))) {
      if (isOrder) return Number.isNaN(number) && typeof value === 'string' && compare(lowered(value), typed);
      const text = typeof value === 'boolean' && !Number.isNaN(number) ? String(Number(value)) : lowered(value);
      return compare(column.name === 'reason' && text.includes(typed) ? typed : text, typed);
    }
    // The table rounds a metric, and people type what they see.
    return compare(column.kind === 'metric' && Number(figure(value)) === number ? number : Number(value), number);
  };
}

/** Throws RangeError for a column that does not exist. */
function testFor([term, name, operator, typed, counter, number]) {
  if (counter) return comparing(columns.get(counter), '=', number);
  if (!name) return containing(unquoted(term));
  const column = columnCalled(name);
  if (!column) throw new RangeError(`There is no column ${name}.`);
  return typed === '' ? () => true : comparing(column, operator, unquoted(typed));
}

/** All terms must hold, on one side of an `or`. A comma after a term is ignored. */
function testOfTerms(text) {
  const alternatives = [[]];
  for (const term of text.replace(/,(?=\s|$)/g, '').matchAll(TERM)) {
    if (term[0] === 'or') {
      alternatives.push([]);
    } else if (term[0] !== 'and') {
      alternatives.at(-1).push(testFor(term));
    }
  }
  const given = alternatives.filter(tests => tests.length > 0);
  return row => given.length === 0 || given.some(tests => tests.every(test => test(row)));
}

/** For text that was pasted from a cell, and has blanks or signs of its own. */
function testOfPhrase(text) {
  const [, name, value] = text.match(/^(\w+)\s*=\s*(.+)$/) ?? [];
  const column = name && columnCalled(name);
  return column ? comparing(column, '=', value) : containing(text);
}

/** `{rows, problem}`. The problem, if there is one, says why no row was found. */
function filtered(rows, typed) {
  const text = typed.trim().toLowerCase();
  let problem = null;
  try {
    const found = rows.filter(testOfTerms(text));
    if (found.length > 0) return {rows: found};
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    problem = error.message;
  }
  return {rows: rows.filter(testOfPhrase(text)), problem};
}
