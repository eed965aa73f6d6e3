// Which way is better for a metric, and when values are too close to be worth telling apart.

// Words in a metric's name that say that less is better. Rates and `_us` come with their direction.
const LESS_IS_BETTER = /(^|_)(ns|ms|usec|secs?|seconds|time|elapsed|duration|latency|lat|delay|errors?|drops?|retries|events|uncounted)(_|$)/;
const EQUAL_WITHIN = 0.01;

/** 1 if more of the metric is better, and -1 if less is. What the campaign asks for counts first. */
function directionOf(metric) {
  if (metric === score) return metric.sign;
  for (const name of [metric.name, metric.label]) {
    const objective = campaign.objective.toLowerCase().replace(/[\s()]/g, '');
    if (score && objective === name) return score.sign;
    if (score && objective === `-${name}`) return -score.sign;
  }
  if (metric.sign < 0 || metric.unit === 'Gb/s') return metric.sign;
  const capped = constraints.some(text => [metric.name, metric.label].includes(text.toLowerCase().match(/^\s*(\w+)\s*<[^>]/)?.[1]));
  return capped || LESS_IS_BETTER.test(metric.name) ? -1 : 1;
}

const areEqual = ([low, high]) => high - low <= EQUAL_WITHIN * Math.max(Math.abs(low), Math.abs(high));

/** Options for a chart's scale, so that it does not zoom in on values that are as good as equal. */
function roomFor(values) {
  const [low, high] = extent(values);
  if (values.length === 0 || !areEqual([low, high])) return {};
  const margin = 5 * EQUAL_WITHIN * Math.abs(high);
  return {suggestedMin: low - margin, suggestedMax: high + margin};
}

for (const metric of metrics) metric.sign = directionOf(metric);
