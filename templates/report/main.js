// A section's function gives null if it has nothing to show; its nodes; or those and a `draw`,
// which needs them to be on the page.

const SECTIONS = {
  'summary': summarySection,
  'heat-map': heatMapSection,
  'trade-off': tradeOffSection,
  'axes': axesSection,
  'progress': progressSection,
  'tables': tablesSection,
  'trials': trialsSection,
  'point': pointSection,
  'failures': failuresSection,
  'events': eventsSection,
  'timeline': timelineSection,
  'provenance': provenanceSection,
};

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.color = '#3d444d';
Chart.defaults.locale = 'en';
document.title = `${campaign.name}: ibccsweep report`;
fill(document.getElementById('name'), campaign.name);
fill(document.getElementById('tally'), campaign.tally);
fill(document.getElementById('restore-problem'), withCode(restoreProblem() ?? '')).hidden = !restoreProblem();

const sections = Object.entries(SECTIONS).map(([id, make]) => {
  const [section, content] = [document.getElementById(id), make()];
  section.hidden = !content;
  if (!content) return null;
  fill(section, el('h2', {tabindex: -1}, section.dataset.title), content.nodes ?? content);
  document.querySelector('nav').append(el('a', {id: `menu-${id}`, href: `#${id}`}, section.dataset.title));
  return content;
});
for (const content of sections) content?.draw?.();
startFollowingAddress();

// Browsers leave a cell where it is if any part of it shows, even from under the row labels.
addEventListener('focusin', ({target}) => {
  if (target.matches('.scroll :focus-visible')) target.scrollIntoView({block: 'nearest', inline: 'nearest'});
});
