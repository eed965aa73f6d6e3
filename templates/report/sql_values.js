// SQLite's rules for values, which `list --where` follows. A value is null, a string, a BigInt for
// an INTEGER or a number for a REAL. An operand is `{at(row), isColumn}`, and `at` gives its value.

/** The filter throws this for anything to which it cannot give the meaning that `list` gives it. */
class NotUnderstood extends Error {}

const isText = value => typeof value === 'string';
const flag = holds => holds == null ? null : BigInt(holds);
const fitsInteger = value => value === BigInt.asIntN(64, value);
const NUMBER_IN_TEXT = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i;

function asNumber(value) {
  if (isText(value)) throw new NotUnderstood(`\u201c${value}\u201d is text, where a number or a condition must stand`);
  return value;
}

/** True, false, or null for unknown. */
const truthOf = value => value == null ? null : Number(asNumber(value)) !== 0;

function asText(value) {
  if (typeof value !== 'number') return String(value);
  const rounded = Number(value.toPrecision(15));
  if (rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e15)) throw new NotUnderstood(`${value} is compared with text`);
  return Number.isInteger(rounded) ? `${rounded}.0` : String(rounded);
}

/** Below, at or above zero. Every number comes before every text. */
const orderOf = (a, b) => isText(a) - isText(b) || (a > b) - (a < b);

/** A column with a number turns the other side into one if it can. One with text turns a constant into text. */
function orderAt(left, right, row) {
  const [a, b] = [left.at(row), right.at(row)];
  if (a == null || b == null) return null;
  if (isText(a) === isText(b)) return orderOf(a, b);
  const [withText, withNumber] = isText(a) ? [left, right] : [right, left];
  const numeric = value => isText(value) && NUMBER_IN_TEXT.test(value) ? Number(value) : value;
  if (withNumber.isColumn) return orderOf(numeric(a), numeric(b));
  return withText.isColumn ? orderOf(asText(a), asText(b)) : orderOf(a, b);
}

const comparison = holds => (left, right) => ({at(row) {
  const order = orderAt(left, right, row);
  return order == null ? null : flag(holds(order));
}});

/** An operation on two values that gives null if either is null. */
const onValues = operation => (left, right) => ({at(row) {
  const [a, b] = [left.at(row), right.at(row)];
  return a == null || b == null ? null : operation(a, b);
}});

/** Two INTEGERs give an INTEGER unless that overflows. */
const arithmetic = operation => onValues((a, b) => {
  const whole = typeof a === 'bigint' && typeof b === 'bigint' ? operation(a, b) : null;
  if (whole != null && fitsInteger(whole)) return whole;
  const real = operation(Number(asNumber(a)), Number(asNumber(b)));
  return Number.isNaN(real) ? null : real;
});

function remainder(a, b) {
  const [x, y] = [a, b].map(value => Math.trunc(Number(asNumber(value))));
  if (!Number.isSafeInteger(x) || !Number.isSafeInteger(y)) throw new NotUnderstood('a number is too large for %');
  if (y === 0) return null;
  return typeof a === 'bigint' && typeof b === 'bigint' ? a % b : x % y;
}

const asciiLower = text => text.replace(/[A-Z]/g, letter => letter.toLowerCase());

/** `reached[n]` says whether the pattern so far matches the first n characters. */
function isLike(value, pattern) {
  const text = [...asciiLower(asText(value))];
  let reached = [true, ...text.map(() => false)];
  for (const wanted of asciiLower(asText(pattern))) {
    const first = reached.indexOf(true);
    if (first < 0) return false;
    reached = reached.map((_, n, before) => wanted === '%' ? n >= first : n > 0 && before[n - 1] && (wanted === '_' || wanted === text[n - 1]));
  }
  return reached.at(-1);
}

/** One operand whose truth is `decisive` settles the answer. Otherwise an unknown one leaves it unknown. */
const junction = decisive => operands => ({at(row) {
  const truths = operands.map(operand => truthOf(operand.at(row)));
  return truths.includes(decisive) ? flag(decisive) : truths.includes(null) ? null : flag(!decisive);
}});

const anyOf = junction(true);
const allOf = junction(false);
const constant = value => ({at: () => value});
const computed = operand => ({at: operand.at});
const negation = operand => ({at(row) {
  const truth = truthOf(operand.at(row));
  return truth == null ? null : flag(!truth);
}});

/** `x IS TRUE` asks for the truth of x, and not whether it is 1. */
const sameness = (left, right) => ({at(row) {
  if (right.isTruthWord) return flag(truthOf(left.at(row)) === truthOf(right.at(row)));
  return flag(orderAt(left, right, row) === 0 || (left.at(row) == null && right.at(row) == null));
}});

const OPERATIONS = {
  '=': comparison(order => order === 0), '==': comparison(order => order === 0),
  '!=': comparison(order => order !== 0), '<>': comparison(order => order !== 0),
  '<': comparison(order => order < 0), '<=': comparison(order => order <= 0),
  '>': comparison(order => order > 0), '>=': comparison(order => order >= 0),
  '+': arithmetic((a, b) => a + b), '-': arithmetic((a, b) => a - b), '*': arithmetic((a, b) => a * b),
  '/': arithmetic((a, b) => Number(b) === 0 ? null : a / b), '%': onValues(remainder),
  'like': onValues((value, pattern) => flag(isLike(value, pattern))),
};

const firstKnown = values => values.find(value => value != null) ?? null;
const extreme = replaces => values => values.includes(null) ? null : values.reduce((kept, next) => replaces(orderOf(next, kept)) ? next : kept);

/** By name: the fewest arguments, the most, and the function of their values. */
const FUNCTIONS = new Map([
  ['abs', [1, 1, ([value]) => asNumber(value) < 0 ? -value : value]],
  ['min', [2, 99, extreme(order => order <= 0)]],
  ['max', [2, 99, extreme(order => order > 0)]],
  ['coalesce', [2, 99, firstKnown]],
  ['ifnull', [2, 2, firstKnown]],
]);
