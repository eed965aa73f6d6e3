// Keeps the page and the browser's history in step. The address names a point, a trial or a section.
// Each entry of the history also remembers the point that was in view, the controls, and the table's order and page.

/** What had the focus when the reader left an entry of the history, by that entry's `depth`. */
const focusByDepth = new Map();
/** The present entry: the address of the point in view, and how many entries come before it. */
const visit = {view: '', depth: 0};

/** By name, `{save, restore}` for each part of the view that no control holds. */
const rememberedStates = new Map();

const rememberedControls = () => [...document.querySelectorAll('select[id]:not(#point-trial), input[id]')];

function rememberView() {
  const controls = Object.fromEntries(rememberedControls().map(control => [control.id, control.value]));
  const states = Object.fromEntries([...rememberedStates].map(([name, {save}]) => [name, save()]));
  history.replaceState({...visit, controls, states}, '');
}

/** All controls get their values before any handler runs, since one handler may read several controls. */
function restoreControls(saved) {
  const changed = rememberedControls().filter(control => {
    const value = saved[control.id];
    return value != null && value !== control.value && (!control.options || [...control.options].some(option => option.value === value));
  });
  for (const control of changed) control.value = saved[control.id];
  for (const control of changed) control.dispatchEvent(new Event(control.options ? 'change' : 'input'));
}

/** A part that has not changed is not redrawn, so that the focus can return into it. */
function restoreView({controls = {}, states = {}}) {
  restoreControls(controls);
  for (const [name, {save, restore}] of rememberedStates) {
    if (states[name] && JSON.stringify(states[name]) !== JSON.stringify(save())) restore(states[name]);
  }
}

const baselineCalled = name => baselines.find(each => field('baseline', each.rows[0]) === name);

function addressOf(point, row) {
  const name = field('baseline', point.rows[0]);
  if (row == null && (point.number != null || baselineCalled(name) === point)) return `point-${point.number ?? name}`;
  return `trial-${field('trial', row ?? point.rows[0])}`;
}

/** `{point, row}` for what the address names, or `{problem}`. */
function lookUp(address) {
  const [, kind, name] = address.toLowerCase().match(/^(?:(point|baseline|trial)-)?(.*)$/s);
  const number = /^\d+$/.test(name) ? Number(name) : null;
  if (kind === 'trial') {
    const row = allRows.find(each => field('trial', each) === number);
    return row == null ? {problem: `These results have no trial ${name}.`} : {point: pointOfRow(row), row};
  }
  const point = number == null ? baselineCalled(name) : byKey.get(number);
  if (point) return {point};
  if (name === 'cc-off' || name === 'current') return {problem: `The baseline ${name} was not run.`};
  if (kind) return {problem: `These results have no ${kind} ${name}: it is not in the campaign, or has not been run.`};
  return {problem: `This report has nothing at #${address}. Addresses look like #point-12, #point-cc-off or #trial-7.`};
}

function addressInBar() {
  const address = location.hash.slice(1);
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

/** The menu's link to the section of one point names the point that is there. */
function noteView(address, point, row) {
  visit.view = address;
  if (point) document.getElementById('menu-point').href = `#${addressOf(point, row)}`;
}

/** An empty address shows the point that the page opens with. */
function showAddress(address) {
  const {point = winner ?? points[0] ?? baselines[0], row} = address ? lookUp(address) : {};
  noteView(address, point, row);
  if (point) showPoint(point, row);
}

function goTo(node) {
  (node.closest('section') ?? node).scrollIntoView();
  node.focus({preventScroll: true});
}

function sayOfAddress(problem) {
  const notice = fill(document.getElementById('address-problem'), problem);
  notice.hidden = !problem;
  if (problem) goTo(notice);
}

function followAddress() {
  const [address, visited] = [addressInBar(), history.state];
  const section = document.querySelector(`main section[id="${CSS.escape(address)}"]:not([hidden])`);
  const {point, problem} = address && !section ? lookUp(address) : {};
  visit.depth = visited?.depth ?? visit.depth + 1;
  if (visited) restoreView(visited);
  showAddress(point ? address : visited?.view ?? (address ? visit.view : ''));
  sayOfAddress(problem);
  if (visited && focusByDepth.get(visit.depth)?.isConnected) {
    focusByDepth.get(visit.depth).focus({preventScroll: true});
  } else if (point || section) {
    goTo((section ?? document.getElementById('point')).querySelector('h2'));
  }
  rememberView();
}

/** Makes an entry in the history for a point, or for its trial in `row`. */
function recordAddress(point, row) {
  noteView(addressOf(point, row), point, row);
  sayOfAddress(null);
  if (addressInBar() !== visit.view) {
    focusByDepth.set(visit.depth++, document.activeElement);
    history.pushState(null, '', `#${visit.view}`);
  }
  rememberView();
}

/** Shows a point, and scrolls to it. The browser's Back button returns. */
function openPoint(point, row) {
  recordAddress(point, row);
  showPoint(point, row);
  goTo(document.querySelector('#point h2'));
}

/** Call this once every section is on the page. */
function startFollowingAddress() {
  followAddress();
  addEventListener('popstate', followAddress);
  addEventListener('change', rememberView);
  addEventListener('input', ({target}) => target.type === 'search' && rememberView());
}
