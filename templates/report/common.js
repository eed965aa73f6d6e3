// Elements and controls. Text only ever enters the page as a text node, never as markup.
'use strict';

// Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes tell the lines apart on paper.
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000'];
const DASHES = [[], [8, 4], [2, 3], [10, 3, 2, 3], [14, 5]];

/** `tag` may have classes after dots. A property such as `onclick` is a handler. */
function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split('.');
  const node = document.createElement(name);
  if (classes.length > 0) node.className = classes.join(' ');
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith('on')) {
      node[key] = value;
    } else {
      node.setAttribute(key, value);
    }
  }
  return fill(node, ...children);
}

/** Replaces the children of `node`. Those that are null or false are left out. */
function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(child => child != null && child !== false && child !== ''));
  return node;
}

const note = (...text) => el('p.quiet', {}, ...text);
const link = (text, onclick) => el('button.link', {onclick}, text);
const pairs = entries => el('dl', {}, entries.flatMap(([k, v]) => [el('dt', {}, k), el('dd', {}, v)]));
const scrolling = (label, child) => el('div.scroll', {'tabindex': 0, 'role': 'region', 'aria-label': label}, child);
const withCode = text => text.split('`').map((part, i) => i % 2 ? el('code', {}, part) : part);
const counted = (n, one) => `${n.toLocaleString('en')} ${one}${n === 1 ? '' : 's'}`;

function figure(value) {
  if (value == null) return '\u2013';
  if (typeof value !== 'number') return String(value);
  return String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}

/**
 * A labelled menu of `texts`. Its `select` has the place of the chosen one. No control may let the
 * browser fill it in, since that calls no handler; address.js restores them.
 */
function menu(label, id, texts, chosen, onchange) {
  const select = el('select', {id, onchange, autocomplete: 'off'}, texts.map(text => el('option', {value: text}, text)));
  select.selectedIndex = Math.max(chosen, 0);
  return Object.assign(el('label', {}, label, select), {select});
}

/** Headings are texts or `th` elements, and rows are arrays of values, elements or `td`. */
function listing(label, headings, rows) {
  const cell = value => {
    if (value instanceof HTMLTableCellElement) return value;
    return el('td', {}, value instanceof Node ? value : figure(value));
  };
  const head = el('tr', {}, headings.map(h => h instanceof Node ? h : el('th', {scope: 'col'}, h)));
  const body = rows.map(row => el('tr', {}, row.map(cell)));
  return scrolling(label, el('table.list', {}, el('thead', {}, head), el('tbody', {}, body)));
}

/** A place for a chart, with a function that draws it anew. `label` is read out for it. */
function chartBox(label) {
  const canvas = el('canvas', {'role': 'img', 'aria-label': label});
  const box = el('div.chart', {}, canvas);
  let chart = null;
  box.draw = (type, datasets, options, labels) => {
    chart?.destroy();
    chart = new Chart(canvas, {type, data: {datasets, labels}, options: {animation: false, maintainAspectRatio: false, ...options}});
  };
  box.dispose = () => chart?.destroy();
  return box;
}

const scale = (text, more = {}) => ({type: 'linear', title: {display: true, text}, ...more});

function curve(label, data, place, more = {}) {
  const colour = COLOURS[place % COLOURS.length];
  return {label, data, showLine: true, pointRadius: 0, pointHitRadius: 6, borderWidth: 2, borderColor: colour,
    backgroundColor: colour, borderDash: DASHES[place % DASHES.length], ...more};
}

/** The smallest and the largest; `Math.min(...)` would overflow the stack. */
const extent = values => values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
