// Hosts against time. A task is [row, kind, start, length], in microseconds since the origin.

const TRIALS_IN_VIEW = 30;

/** A lane for each of a few hosts; of many, one for all that do the same. */
function lanesOf({hosts, kinds}) {
  const duties = hosts.map(() => []);
  kinds.forEach((kind, k) => kind.hosts.forEach(([first, count]) => duties.slice(first, first + count).forEach(duty => duty.push(k))));
  const groups = groupBy(hosts.keys(), host => hosts.length <= 24 ? host : duties[host].join());
  return [...groups.values()].map(members => ({
    name: hosts[members[0]] + (members.length > 1 ? ` and ${members.length - 1} more` : ''),
    kinds: duties[members[0]],
  }));
}

function timelineSection() {
  const {tasks, kinds, origin} = data.timeline;
  if (tasks.length === 0) return null;
  const lanes = lanesOf(data.timeline);
  const trials = [...groupBy(tasks, task => task[0]).values()].sort((a, b) => a[0][2] - b[0][2]);
  const [box, caption] = [chartBox('What each host did over time'), note()];
  box.style.height = `${Math.max(11, 7 + 1.5 * lanes.length)}rem`;
  const slider = el('input', {id: 'timeline-start', type: 'range', min: 0, max: Math.max(trials.length - TRIALS_IN_VIEW, 0), value: 0, autocomplete: 'off', oninput: draw});

  function draw() {
    const inView = trials.slice(slider.valueAsNumber, slider.valueAsNumber + TRIALS_IN_VIEW);
    const shown = inView.flat();
    const [min, max] = extent(shown.flatMap(([, , start, length]) => [start / 1e6, (start + length) / 1e6]));
    const bars = kind => shown.filter(task => task[1] === kind).flatMap(([row, , start, length]) =>
      lanes.filter(lane => lane.kinds.includes(kind)).map(lane => ({row, y: lane.name, x: [start / 1e6, (start + length) / 1e6]})));
    const datasets = kinds.map((kind, k) => ({
      label: k === 0 ? 'applying settings' : kind.name, data: bars(k), grouped: false, barPercentage: kind.background ? 0.35 : 0.9, order: kind.background ? 0 : 1,
      backgroundColor: k === 0 ? '#57606a' : COLOURS[(k + 4) % COLOURS.length], borderColor: '#fff', borderWidth: {left: 1},  borderSkipped: false,
    }));
    const label = ({dataset, raw}) => `${dataset.label}, ${figure(raw.x[1] - raw.x[0])} s; trial ${field('trial', raw.row)}, ${pointOfRow(raw.row).name}`;
    box.draw('bar', datasets, {
      indexAxis: 'y',
      interaction: ONE_AT_A_TIME,
      scales: {x: scale('time by the wall clock (s)', {min, max, ticks: {includeBounds: false}}), y: {title: {display: true, text: 'host'}, ticks: {autoSkip: false}}},
      plugins: {tooltip: {callbacks: {label}}},
      onClick: (_, [hit]) => {
        const row = hit && datasets[hit.datasetIndex].data[hit.index].row;
        if (hit) openPoint(pointOfRow(row), row);
      },
    }, lanes.map(lane => lane.name));
    fill(caption, `${inView.length} of ${counted(trials.length, 'trial')}, from trial ${field('trial', shown[0][0])}. Time counts from ${origin}.`);
  }

  return {nodes: [trials.length > TRIALS_IN_VIEW && el('div.controls', {}, el('label', {}, 'Move through the run', slider)), box, caption], draw};
}
