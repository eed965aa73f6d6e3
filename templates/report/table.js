// The trials, a page at a time.

const PAGE = 25;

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
  const shown = [...['trial', 'point', 'status'].map(name => columns.get(name)),
    ...(allRows.some(row => field('unsettled', row)) ? [columns.get('unsettled')] : []),
    ...axes, ...metrics,
    ...['repeat', 'role', 'verified'].filter(varies).map(name => columns.get(name)),
    ...(campaign.constraints ? [columns.get('feasible')] : []),
    ...['reason', 'warnings'].map(name => columns.get(name)).filter(column => column.levels.some(Boolean))];
  const isProse = column => column.name === 'reason' || column.name === 'warnings';
  let [key, direction, page] = [score ?? shown[0], score ? -score.sign : 1, 0];
  let [ordered, rows] = [sortedBy(allRows, key, direction), []];
  let [remark, isRefused] = [null, false];
  const [holder, count] = [el('div'), el('p.quiet', {id: 'trial-count', role: 'status'})];
  const filter = el('input', {id: 'filter', type: 'search', autocomplete: 'off', placeholder: 'such as: threshold>8 status=ok mellanox', oninput: () => select()});
  // A button that is really disabled would drop the keyboard's focus.
  const hasPage = wanted => wanted >= 0 && wanted * PAGE < rows.length;
  const turn = by => el('button', {onclick: () => hasPage(page + by) && turnTo(page + by)}, by < 0 ? 'Previous' : 'Next');
  const [previous, next] = [turn(-1), turn(1)];

  function turnTo(wanted) {
    page = wanted;
    draw();
    rememberView();
  }

  function arrange(column, way, wantedPage) {
    [key, direction] = [column, way];
    ordered = sortedBy(allRows, key, direction);
    select(wantedPage);
  }

  function sort(column) {
    arrange(column, column === key ? -direction : column.kind === 'metric' ? -column.sign : 1);
    holder.querySelector('[aria-sort] button').focus();
    rememberView();
  }

  function select(wantedPage = 0) {
    ({rows, remark, isRefused} = filtered(ordered, filter.value));
    page = hasPage(wantedPage) ? wantedPage : 0;
    draw();
  }

  // The report may have been written anew since the state was saved, with other columns.
  rememberedStates.set('table', {
    save: () => ({column: key.name, direction, page}),
    restore: saved => arrange(shown.find(column => column.name === saved.column) ?? key, saved.direction, saved.page),
  });

  function heading(column) {
    const order = column === key ? {'aria-sort': direction > 0 ? 'ascending' : 'descending'} : {};
    return el(isProse(column) ? 'th.text' : 'th', {scope: 'col', ...order},
      el('button', {onclick: () => sort(column)}, column.label), el('small', {}, unitOf(column) || '\u00a0'));
  }

  function cell(column, row) {
    const value = valueAt(column, row);
    if (column.name === 'trial') return link(String(value), () => openPoint(pointOfRow(row), row));
    if (column.name === 'point') return link(String(value ?? field('baseline', row)), () => openPoint(pointOfRow(row)));
    if (isProse(column)) return el('td.clipped', {title: value ?? ''}, value);
    return column.kind === 'axis' && value != null ? String(value) : value;
  }

  function draw() {
    const some = rows.slice(page * PAGE, (page + 1) * PAGE);
    const left = holder.firstChild?.scrollLeft ?? 0;
    fill(holder, listing('Trials', shown.map(heading), some.map(row => shown.map(column => cell(column, row))))).firstChild.scrollLeft = left;
    const range = `${page * PAGE + 1} to ${page * PAGE + some.length} of ${counted(rows.length, 'trial')}`;
    fill(count, rows.length > 0 ? range + (remark ? '. ' : '') : !isRefused && 'No trial matches. ', remark);
    count.classList.toggle('warning', Boolean(isRefused));
    previous.ariaDisabled = String(!hasPage(page - 1));
    next.ariaDisabled = String(!hasPage(page + 1));
  }

  return {nodes: [el('div.controls', {}, el('label', {}, 'Filter', filter), previous, next), count, holder], draw: () => select()};
}
