// Unpacks `data.traces`, which src/report/html/page_traces.cpp writes.
//
// `trials` holds pairs of a trial's number and its trace. Each entry of a trace starts with a place in `names`:
//   flows:    [[workload, group, from, to, seconds between samples], highest rate, samples]
//   ports:    [[workload, port, peer], microseconds waited, share of the time busy], from the model
//   counters: [[port, peer], ticks waited, bytes sent, packets discarded], from a fabric
// A sample is two digits of base 64, from 0 up to the highest rate. `all` counts the flows that were run.

const SAMPLE_DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const packedTraces = new Map(data.traces.trials);

function unpackedFlow([place, peak, samples]) {
  const [workload, group, from, to, interval] = data.traces.names[place];
  const step = ([high, low]) => 64 * SAMPLE_DIGITS.indexOf(high) + SAMPLE_DIGITS.indexOf(low);
  const rates = (samples.match(/../g) ?? []).map(digits => Number((peak * step(digits) / 4095).toPrecision(3)));
  return {workload, group, from, to, interval: Number(interval), rates};
}

/** Returns a trial's trace, or null if the page had no room for it. */
function traceOf(row) {
  const trace = packedTraces.get(field('trial', row));
  if (!trace) return null;
  const named = entries => entries.map(([place, ...figures]) => [...data.traces.names[place], ...figures]);
  return {...trace, flows: trace.flows.map(unpackedFlow), ports: named(trace.ports), counters: named(trace.counters ?? [])};
}
