// Restores and errors, from the run's log. An event is [time, level, text].

const RESTORE_BEGINS = /^restoring/;
const RESTORE_ENDS = /^restored/;

/** The sentence for the top of the page, if the last restore began and did not end well. */
function restoreProblem() {
  const last = data.events.findLast(([, level, text]) => level === 'info' && (RESTORE_BEGINS.test(text) || RESTORE_ENDS.test(text)));
  if (!last || RESTORE_ENDS.test(last[2])) return null;
  return `The restore of ${last[0]} had not succeeded when this run\u2019s log ended, so the fabric may still hold a trial\u2019s settings. `
    + 'Run `ibccsweep restore`, unless that has been done since.';
}

function eventsSection() {
  if (data.events.length === 0) return null;
  const rows = data.events.map(([time, level, text]) => [time, el(level === 'error' ? 'td.long.warning' : 'td.long', {}, text)]);
  return [listing('Restores and errors', ['time', el('th.text', {scope: 'col'}, 'from run.log')], rows)];
}
