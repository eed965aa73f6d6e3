// Turns what is typed into the filter of the trials into a choice of rows. An expression that
// `list --where` takes gives the same trials here, or is refused. A short form is tried only where
// `list` would refuse the text, or where the whole text is a constant.

const NUMBER = /(?:0x[\da-f]{1,15}|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?![\w.])/iy;
const SINGLE_QUOTED = /'((?:[^']|'')*)'/y;
const DOUBLE_QUOTED = /"([^"]*)"(?!")/y;
const NAME = /[a-z_]\w*/iy;
const WORD = /[^\s()'",=<>!&|~`[\];]+/y;
const OPERATOR_AHEAD = /\s*(?:[-+*/%=<>!(]|(?:not\s+)?(?:in|like|between)\b|(?:is|isnull|notnull|not\s+null)\b)/iy;
/** SQLite gives these a meaning, so they are never searched for as text. */
const KEYWORDS = new Set(`and or not in is like between null true false isnull notnull case when then else end cast as
  collate escape glob regexp match select exists distinct from current_date current_time current_timestamp`.split(/\s+/));
/** From the loosest to the tightest. Two hyphens begin a comment in SQL. */
const OPERATORS = [/==?|!=|<>/y, /<=|>=|<(?![<>])|>(?!>)/y, /\+|-(?![->])/y, /[*/%]/y];

const quoted = text => `\u201c${text}\u201d`;
const isKnownName = name => KEYWORDS.has(lowered(name)) || columnCalled(name) != null;

/** Whether a word has a part that is neither a number, a keyword nor a column. */
const isPlainWord = word => word.replace(new RegExp(`(?<![\\w.])${NUMBER.source}`, 'gi'), '').split(/[-+*/%=<>!]/).some(part => part && !isKnownName(part));

/** Each method reads one part of the text, and gives it as an operand of sql_values.js. */
class FilterParser {
  constructor(text) {
    this.text = text;
    this.place = 0;
    /** The words that were taken for text to search for. */
    this.searches = [];
  }

  get rest() {
    return this.text.slice(this.place).trimStart();
  }

  /** The match of a sticky pattern at the next term, or null. */
  peek(pattern) {
    pattern.lastIndex = this.text.length - this.rest.length;
    return pattern.exec(this.text);
  }

  take(pattern) {
    const match = this.peek(pattern);
    if (match) this.place = match.index + match[0].length;
    return match;
  }

  refuse(wanted) {
    throw new NotUnderstood(this.rest ? `the page cannot read it from ${quoted(this.rest)} on` : `${wanted} is missing at its end`);
  }

  expect(pattern, wanted) {
    if (!this.take(pattern)) this.refuse(wanted);
  }

  whole() {
    const condition = this.alternatives(true);
    if (this.rest) this.refuse();
    return condition.spelling == null ? condition : this.search(condition.spelling);
  }

  alternatives(isOutermost) {
    const sides = [this.terms(isOutermost)];
    while (this.take(/or\b/iy)) sides.push(this.terms(isOutermost));
    return sides.length > 1 ? anyOf(sides) : sides[0];
  }

  /** A blank or a comma may stand for `and`. Among such terms, a number or a quoted text is searched for. */
  terms(isOutermost) {
    const terms = [this.term()];
    let isShort = false;
    while (this.rest && !this.peek(/or\b|\)/iy)) {
      if (!this.take(/and\b/iy)) {
        isShort = true;
        const hasComma = isOutermost && this.take(/,(?=\s|$)/y);
        if (hasComma && !this.rest) break;
        if (!/\s/.test(this.text[this.place])) this.refuse();
      }
      terms.push(this.term());
    }
    if (isShort) return allOf(terms.map(term => term.spelling == null ? term : this.search(term.spelling)));
    return terms.length > 1 ? allOf(terms) : terms[0];
  }

  term() {
    if (this.take(/not\b(?!-applied\b)/iy)) return negation(this.term());
    const counter = this.take(/(trial|point)\s+(\d+)(?=[\s,)]|$)/iy);
    if (counter) return OPERATIONS['='](columnOperand(columnCalled(counter[1])), constant(Number(counter[2])));
    const start = this.place;
    const word = this.take(DOUBLE_QUOTED) ?? this.take(WORD);
    const isSearch = word && (word[1] == null ? isPlainWord(word[0]) : !columnCalled(word[1])) && !this.peek(OPERATOR_AHEAD);
    if (isSearch) return this.search(word[1] ?? word[0]);
    this.place = start;
    return this.equality();
  }

  search(word) {
    this.searches.push(word);
    return searchFor(word);
  }

  /** `=`, and the tests that bind as loosely as it does. */
  equality() {
    let left = this.operation(1);
    for (let test = this.test(left); test; test = this.test(left)) left = this.operation(1, test);
    return left;
  }

  /** Gives null if no test follows. */
  test(left) {
    const [sign] = this.take(OPERATORS[0]) ?? [];
    if (sign) {
      const word = left.column && holdsWords(left.column) ? this.unquotedValue(left.column) : null;
      if (word == null) return OPERATIONS[sign](left, this.operation(1));
      return sign.startsWith('=') ? equalsWord(left.column, word) : negation(equalsWord(left.column, word));
    }
    const match = this.take(/is\b(\s*not\b)?|isnull\b|notnull\b|not\s+null\b|(?:not\s+)?(in|like|between)\b/iy);
    if (!match) return null;
    const words = lowered(match[0]);
    const test = this.namedTest(words.endsWith('null') ? 'null' : lowered(match[2] ?? 'is'), left);
    return words.includes('not') ? negation(test) : test;
  }

  namedTest(name, left) {
    if (name === 'null') return sameness(left, constant(null));
    if (name === 'is') return sameness(left, this.operation(1));
    if (name === 'like') return OPERATIONS.like(left, this.operation(1));
    if (name === 'in') return anyOf(this.list().map(item => OPERATIONS['='](left, computed(item))));
    const low = this.equality();
    this.expect(/and\b/iy, quoted('and'));
    return allOf([OPERATIONS['>='](left, low), OPERATIONS['<='](left, this.operation(1))]);
  }

  /** The text after a column's `=`, or null if that is an expression. A value of the column may have blanks. */
  unquotedValue(column) {
    const name = this.peek(DOUBLE_QUOTED);
    if (name) return columnCalled(name[1]) ? null : this.take(DOUBLE_QUOTED)[1];
    const [word] = this.peek(/[^\s()'",]+(?=[\s,)]|$)(?!\s*\()/y) ?? [];
    if (!word || !isPlainWord(word)) return null;
    const rest = lowered(this.rest);
    const known = wordsOf(column).filter(value => rest.startsWith(lowered(value)) && /^(?:[\s,)]|$)/.test(rest.slice(value.length)));
    const value = known.reduce((longest, each) => each.length > longest.length ? each : longest, word);
    if (known.length === 0 && (column.name === 'point' || /[=<>!&|]/.test(word))) return null;
    this.place = this.text.length - this.rest.length + value.length;
    return value;
  }

  /** The operators of this level and the tighter ones. `first` is an operand that has been read already. */
  operation(level, first) {
    if (level === OPERATORS.length) return first ?? this.operand();
    let left = this.operation(level + 1, first);
    for (let sign = this.take(OPERATORS[level]); sign; sign = this.take(OPERATORS[level])) {
      left = OPERATIONS[sign[0]](left, this.operation(level + 1));
    }
    return left;
  }

  list() {
    this.expect(/\(/y, 'a list in brackets');
    const items = this.peek(/\)/y) ? [] : [this.equality()];
    while (this.take(/,/y)) items.push(this.equality());
    this.expect(/\)/y, 'a closing bracket');
    return items;
  }

  operand() {
    if (this.take(/-(?!-)/y)) return OPERATIONS['-'](constant(0n), this.operand());
    if (this.take(/\+/y)) return computed(this.operand());
    if (this.take(/\(/y)) {
      const inner = this.alternatives(false);
      this.expect(/\)/y, 'a closing bracket');
      return {...inner, spelling: null};
    }
    const [number] = this.take(NUMBER) ?? [];
    if (number) {
      const isInteger = /^(?:0x.*|\d+)$/i.test(number) && fitsInteger(BigInt(number));
      return {...constant(isInteger ? BigInt(number) : Number(number)), spelling: number};
    }
    const text = this.take(SINGLE_QUOTED)?.[1].replaceAll("''", "'");
    if (text != null) return {...constant(text), spelling: text};
    if (this.take(/null\b/iy)) return constant(null);
    const truth = this.take(/(true)\b|false\b/iy);
    return truth ? {...constant(flag(truth[1] != null)), isTruthWord: true} : this.named();
  }

  /** A column, or the call of a function. */
  named() {
    const match = this.peek(DOUBLE_QUOTED) ?? this.peek(NAME);
    if (!match || KEYWORDS.has(lowered(match[0]))) this.refuse('a value');
    this.place = match.index + match[0].length;
    const name = lowered(match[1] ?? match[0]);
    if (!this.peek(/\(/y)) {
      if (!columnCalled(name)) throw new NotUnderstood(`there is no column ${name}, and text needs single quotes here`);
      return columnOperand(columnCalled(name));
    }
    if (!FUNCTIONS.has(name)) throw new NotUnderstood(`the page has no function ${name}`);
    const [[fewest, most, apply], operands] = [FUNCTIONS.get(name), this.list()];
    if (operands.length < fewest || operands.length > most) throw new NotUnderstood(`${name} cannot take ${counted(operands.length, 'value')}`);
    return {at: row => apply(operands.map(operand => operand.at(row)))};
  }
}

/** `{rows, remark, isRefused}`. The remark says what was not understood, or what was searched for as text. */
function filtered(rows, typed) {
  const text = typed.trim();
  if (!text) return {rows};
  const rowsWhere = condition => rows.filter(row => {
    const value = condition.at(row);
    return truthOf(value) && Number.isFinite(Number(value));
  });
  try {
    const parser = new FilterParser(text);
    const found = rowsWhere(parser.whole());
    const searches = new Intl.ListFormat('en').format(parser.searches.map(quoted));
    return {rows: found, remark: searches && `The filter searched every column for the text ${searches}.`};
  } catch (error) {
    if (!(error instanceof NotUnderstood)) throw error;
    // The text may have been pasted from a cell, with signs of its own.
    const found = rowsWhere(searchFor(text));
    const instead = found.length > 0 ? ' These trials have its whole text in a column.' : '';
    return {rows: found, isRefused: true, remark: `The filter was not understood: ${error.message}.${instead}`};
  }
}
