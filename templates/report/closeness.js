// Tells when values are too close to be worth telling apart.

const EQUAL_WITHIN = 0.01;

const areEqual = ([low, high]) => high - low <= EQUAL_WITHIN * Math.max(Math.abs(low), Math.abs(high));

/** Options for a chart's scale, so that it does not zoom in on values that are as good as equal. */
function roomFor(values) {
  const [low, high] = extent(values);
  if (values.length === 0 || !areEqual([low, high])) return {};
  const margin = 5 * EQUAL_WITHIN * Math.abs(high);
  return {suggestedMin: low - margin, suggestedMax: high + margin};
}
