// The answer of `ibccsweep tune`, with which its report opens.

function amountCell(change, value, share) {
  const digits = Number(value < 10) + Number(value < 1000);
  return el('td', {}, `${value.toFixed(digits)}\u00a0${unitOf(change)}`, el('span.share', {}, share == null ? '' : ` ${Math.round(100 * share)}%`));
}

function gainInWords(change) {
  const factor = Math.max(change.before, change.after) / Math.min(change.before, change.after);
  if (change.gain > 0 && factor >= 2 && Number.isFinite(factor)) return `${factor.toFixed(1)} times better`;
  const percent = Math.abs(100 * change.gain).toFixed(1);
  return percent === '0.0' ? 'the same' : `${percent}% ${change.gain > 0 ? 'better' : 'worse'}`;
}

function changesTable(label, changes) {
  const rows = changes.map(change => [
    el('td.scenario', {}, change.description, change.with && `, with ${change.with}`),
    amountCell(change, change.before, change.share_before),
    ...proposesChange ? [amountCell(change, change.after, change.share_after), el(change.gain >= 0.1 ? 'td.text.gain' : 'td.text', {}, gainInWords(change))] : []]);
  return listing(label, [el('th.text', {scope: 'col'}, 'scenario'), 'now', ...proposesChange ? ['tuned', el('th.text', {scope: 'col'}, 'change')] : []], rows);
}

function tuningSection() {
  if (!tuning) return null;
  const hasFigures = tuning.scenarios.length > 0;
  return [
    el('p.verdict', {}, withCode(tuning.verdict)),
    hasFigures && [changesTable('Each scenario, before and after', tuning.scenarios),
      note('The percentage beside a figure is its share of what the hosts\u2019 own links allow.')],
    tuning.next && el('p', {id: 'next-command'}, 'Next: ', el('code', {}, tuning.next)),
    hasFigures && el('div.cards', {},
      winner && proposesChange && settingsCard(`The tuned settings: ${winner.name}`), sourceCard()),
    tuning.notes.map(text => el('p', {}, withCode(text))),
    proposesChange && tuning.checks.length > 0 && el('details', {},
      el('summary', {}, 'Also checked on other hosts, and under other assumptions'), changesTable('Further checks', tuning.checks)),
    el('h3', {}, 'Assumed'), el('ul', {}, tuning.assumptions.map(text => el('li', {}, withCode(text)))),
  ];
}
