// A point's config: its changes to opensm.conf, and the files that go with it, such as a policy.
// `data.configs` has `points`, and its `options` are columns with a row for each of those. Each of its
// `files` has the lines of the `first` point's copy, and `copies` for as many points as fit. A copy is
// its number of lines, and then pairs of a line's index and that line's place in `changedLines`.

function linesOfCopy(file, [count, ...changes]) {
  const lines = Array.from({length: count}, (_, i) => file.first[i]);
  for (let i = 0; i < changes.length; i += 2) lines[changes[i]] = file.changedLines[changes[i + 1]];
  return lines;
}

/** The lines that `after` lacks, each behind a `-`, and those that it adds, each behind a `+`. Blanks do not count. */
function differingLines(before, after) {
  const [removed, added] = [before, after].map(lines => lines.map(line => line.trim()).filter(Boolean));
  // `shared[i][j]` is the most lines that the two have in common from those places on.
  const shared = Array.from({length: removed.length + 1}, () => new Uint16Array(added.length + 1));
  for (let i = removed.length - 1; i >= 0; i--) {
    for (let j = added.length - 1; j >= 0; j--) {
      shared[i][j] = removed[i] === added[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const lines = [];
  for (let i = 0, j = 0; i < removed.length || j < added.length;) {
    if (removed[i] === added[j]) {
      [i, j] = [i + 1, j + 1];
    } else if (j === added.length || (i < removed.length && shared[i + 1][j] >= shared[i][j + 1])) {
      lines.push(`-${removed[i++]}`);
    } else {
      lines.push(`+${added[j++]}`);
    }
  }
  return lines;
}

const sideFileLink = (row, name) => el('a', {href: `${folderOf(row)}files/${encodeURIComponent(name)}`}, name);

function sideFile(file, place, row) {
  const heading = el('h3', {}, 'Its ', sideFileLink(row, file.name), file.target.startsWith('/') && `, in place of ${file.target}`);
  if (!file.copies[place]) return [heading, note('This page has no room for the file of every point.')];
  const lines = linesOfCopy(file, file.copies[place]);
  if (file.base == null) return [heading, el('pre.side-file', {tabindex: 0}, lines.join('\n'))];
  return [heading, el('pre.side-difference', {tabindex: 0}, differingLines(file.base.split('\n'), lines).join('\n') || 'It does not differ from the base policy.'),
    el('details', {}, el('summary', {}, 'The whole policy'), el('pre.side-file', {tabindex: 0}, lines.join('\n')))];
}

/** Only its trial's folder tells which files a baseline had. */
function baselineFiles(row) {
  return Object.entries(data.output[field('trial', row)] ?? {}).filter(([path]) => path.startsWith('files/')).map(([path, text]) =>
    [el('h3', {}, 'Its ', sideFileLink(row, path.slice('files/'.length))), el('pre.side-file', {tabindex: 0}, text)]);
}

function optionChanges(place, row) {
  const named = data.configs.files.filter(file => !file.target.startsWith('/'))
    .map(file => ({name: file.target, base: file.basePath, levels: [`${folderOf(row)}files/${file.name}`]}));
  const [changes, zeros] = [[], []];
  for (const option of [...data.configs.options, ...named]) {
    const value = valueAt(option, place);
    if (value === option.base) continue;
    const lines = option.base == null && value === '0' && / \d+$/.test(option.name) ? zeros : changes;
    if (option.base != null) lines.push(`-${option.name} ${option.base}`);
    lines.push(`+${option.name} ${value}`);
  }
  return [el('pre', {id: 'difference', tabindex: 0}, changes.join('\n') || 'None.'),
    zeros.length > 0 && folded(`And ${counted(zeros.length, 'line')} of zeros for single SLs`, zeros.join('\n'))];
}

function configOf(point) {
  if (campaign.imported) return [note('An imported index lists only the settings on the left, and the fixed ones below.')];
  const [place, row] = [data.configs.points.indexOf(point.number), point.good[0] ?? point.rows[0]];
  return [place >= 0 && optionChanges(place, row), note('The whole file, without its keys: ', fileLink(row, 'opensm.conf')),
    point.number == null ? baselineFiles(row) : data.configs.files.map(file => sideFile(file, place, row))];
}
