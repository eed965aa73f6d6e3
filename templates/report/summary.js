// What the run came to, in words.

const card = (title, ...body) => el('div.card', {}, el('h3', {}, title), ...body);
const big = text => el('p.big', {}, text);
const baselineName = () => best.baseline === 'current' ? 'the current settings' : 'CC off';
const scored = value => `${figure(value)}\u00a0${unitOf(score)}`.trim();
const STANDINGS = {
  winner: 'the best', tie: 'about as good', behind: 'worse', untested: 'too few trials to say', refuted: 'failed when run again',
};

const settingsCard = title => card(title, pairs(winner.settings()), el('p', {}, link('Its config and output', () => openPoint(winner))));

/** The name of a baseline that the winner has not beaten, if there is one. */
function baselineToKeep() {
  if (best.gain != null && (best.gain <= 0 || best.outcome === 'no-better')) return baselineName();
  // `best` compares with CC off, though the settings in use may beat both.
  const current = baselines.filter(each => field('baseline', each.rows[0]) === 'current');
  const mean = current.length === 1 && current[0].feasible ? current[0].mean(score) : null;
  return mean != null && best.baseline !== 'current' && score.sign * (mean - best.score.mean) >= 0 ? 'the current settings' : null;
}

function advice(keep) {
  if (keep) return `Keep ${keep}: no point did clearly better.`;
  if (best.outcome !== 'better') return `Confirm ${winner.name} before you use it.`;
  return campaign.source === 'measured' ? `Use ${winner.name}.` : `Try ${winner.name} on your fabric.`;
}

function gainCard() {
  if (best.gain == null) return card('Score', big(scored(best.score.mean)), note('There is no baseline to compare it with.'));
  const base = Math.abs(best.baseline_score.mean);
  const gain = base > 0 ? `${(100 * best.gain / base).toFixed(1)}%` : scored(best.gain);
  return card(`Gain over ${baselineName()}`, big((best.gain > 0 ? '+' : '') + gain),
    note(`Score ${scored(best.score.mean)}, against ${scored(best.baseline_score.mean)}.`),
    note(`${score.sign > 0 ? 'Higher' : 'Lower'} is better: ${campaign.objective}`),
    campaign.constraints && note(`Subject to: ${constraints.join('; ')}`));
}

function certaintyCard() {
  const word = {'better': 'A real gain', 'no-better': best.gain < 0 ? 'No gain' : 'Could be luck', 'unconfirmed': 'Not confirmed'};
  const interval = best.gain_interval;
  const result = card('How sure', big(word[best.outcome]),
    note(`From ${counted(best.score.trials, best.confirmed ? 'fresh trial' : 'trial')}. `,
      interval && `The true gain is very likely (95%) between ${figure(interval[0])} and ${scored(interval[1])}.`),
    best.ties.length > 0 && note(`${counted(best.ties.length, 'other point')} did about as well.`));
  result.classList.toggle('caution', best.outcome !== 'better');
  return result;
}

function sourceCard() {
  const good = lastAttempts.filter(row => field('status', row) === 'ok');
  const verified = good.length > 0 && good.every(row => field('verified', row));
  const real = campaign.fabric === 'hardware';
  const result = card('The numbers are', big({simulated: 'Simulated', measured: 'Measured', rehearsed: 'Rehearsed'}[campaign.source]),
    note(campaign.notice ?? (campaign.imported ? 'Imported from an earlier study.' : `On the ${campaign.fabric} fabric.`),
      !real && !campaign.notice && ' CC settings have no effect on commands there.'),
    campaign.standIn && note(campaign.standIn),
    note(verified ? 'The settings were verified in every trial that counts.' : 'The settings were not verified on the fabric.'));
  result.classList.toggle('caution', !real || !verified);
  return result;
}

function summarySection() {
  if (!best) {
    return [el('p.verdict', {}, withCode(`No point can be recommended: ${data.no_best}.`)), data.rows > 0 && el('div.cards', {}, sourceCard())];
  }
  const keep = baselineToKeep();
  const ranking = best.ranking.map(entry => [
    link(String(entry.point), () => openPoint(byKey.get(entry.point))), ...axes.map(axis => String(entry[axis.name])),
    entry.trials, entry.mean, entry.low == null ? null : `${figure(entry.low)} to ${figure(entry.high)}`, STANDINGS[entry.standing] ?? entry.standing]);
  return [
    el('p.verdict', {}, el('strong', {}, advice(keep)), ' ', withCode(best.verdict)),
    el('div.cards', {},
      settingsCard(keep ? `The best that was found: ${winner.name}` : `Recommended: ${winner.name}`), gainCard(), certaintyCard(), sourceCard()),
    ...best.warnings.slice(0, 10).map(text => el('p.warning', {}, withCode(`Warning: ${text}.`))),
    listing('The leading points', ['point', ...axes.map(axis => axis.label), 'trials', score.unit ? titleOf(score) : 'score', 'likely range (95%)', 'against the best'], ranking),
    !campaign.imported && !keep && note('To write its config: ', el('code', {}, 'ibccsweep best DIR --conf opensm.conf')),
  ];
}

function failuresSection() {
  const MOST = 50;
  const failed = allRows.filter(row => field('reason', row) != null);
  if (failed.length === 0) return [note('None.')];
  const groups = [...groupBy(failed, row => `${field('status', row)}: ${field('reason', row)}`).values()];
  groups.sort((a, b) => b.length - a.length);
  const examples = rows => el('td.text', {},
    rows.slice(0, 6).flatMap(row => [link(String(field('trial', row)), () => openPoint(pointOfRow(row), row)), ' ']),
    rows.length > 6 && `and ${rows.length - 6} more`);
  const rows = groups.slice(0, MOST).map(rows => [field('status', rows[0]), rows.length, el('td.long', {}, field('reason', rows[0])), examples(rows)]);
  return [listing('Failures by reason', ['status', 'count', el('th.text', {}, 'reason'), el('th.text', {}, 'trials')], rows),
    groups.length > MOST && note(`The table of trials has ${counted(groups.length - MOST, 'more reason')}.`)];
}

function provenanceSection() {
  return [
    el('div.pair', {},
      el('div', {}, el('h3', {}, 'The run'), pairs(Object.entries(campaign.facts))),
      el('div', {}, el('h3', {}, 'Fixed settings'), pairs(Object.entries(campaign.fixed)))),
    campaign.text && el('details', {}, el('summary', {}, 'The campaign file'), el('pre', {tabindex: 0}, campaign.text)),
  ];
}
