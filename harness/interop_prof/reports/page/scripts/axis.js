// The ruler. Close up, its labels count from a round origin, so that they stay short.

const TICK_SPACING = 90;

/** `earliest` is zero, unless the page shows start-up. */
function ticksOf(view, width, earliest) {
  const least = Math.max((view.length * TICK_SPACING) / width, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((length) => length >= least);
  const times = [];
  for (let count = Math.ceil(Math.max(view.from, earliest) / step); count * step <= view.to; count++)
    times.push(count * step);
  return { step, times, earliest };
}

function paintAxis(view, { step, times, earliest }, theme) {
  const { context, width, height } = surface(byId("axis"));
  const [unit, symbol] = [
    [1e9, "s"],
    [1e6, "ms"],
    [1e3, "\u00b5s"],
    [1, "ns"],
  ].find(([length]) => length <= step * 10);
  const origin = unit > 1e6 ? 0 : Math.trunc(clamp(0, view.from, view.to) / (unit * 1000)) * unit * 1000;
  const zero = earliest < 0 ? "Since tracing began" : "Since recording began";
  byId("axis-origin").textContent = origin ? `${seconds(origin)} s +` : zero;
  context.fillStyle = theme.quiet;
  for (const time of times) {
    const x = Math.round(view.shareAt(time) * width);
    const label = `${((time - origin) / unit).toFixed(step < unit ? 1 : 0)} ${symbol}`;
    context.fillRect(x, height - 14, 1, 14);
    if (x + 4 + context.measureText(label).width < width) context.fillText(label, x + 4, height - 8);
  }
}
