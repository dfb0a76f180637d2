/** Each move gives the stop that it leads to from `at`, or `at` if there is none. */

export const innermost = (stop) => stop.stack.at(-1);

function first(stops, from, isWanted) {
  const found = stops.findIndex((stop, place) => place > from && isWanted(stop));
  return found < 0 ? null : found;
}

const forward = ({ stops }, at) => Math.min(at + 1, stops.length - 1);

/** Other tasks and threads may run meanwhile, so it follows calls and not the stack's depth. */
function out({ stops }, at) {
  const { number } = innermost(stops[at]);
  const callers = stops[at].stack.slice(0, -1).map((call) => call.number);
  const last = stops.findLastIndex((stop) => stop.event !== "crash" && innermost(stop).number === number);
  return first(stops, Math.max(last, at), (stop) => callers.includes(innermost(stop).number)) ?? stops.length - 1;
}

function over(run, at) {
  const { number } = innermost(run.stops[at]);
  return first(run.stops, at, (stop) => innermost(stop).number === number) ?? forward(run, at);
}

export const modelCalls = ({ trace }) => trace.filter((step) => step.is_model_call).map((step) => step.stop).sort((a, b) => a - b);

export const MOVES = {
  start: () => 0,
  end: ({ stops }) => stops.length - 1,
  back: (run, at) => Math.max(at - 1, 0),
  forward,
  over,
  out,
  nextCall: (run, at) => modelCalls(run).find((stop) => stop > at) ?? at,
  lastCall: (run, at) => modelCalls(run).findLast((stop) => stop < at) ?? at,
};
