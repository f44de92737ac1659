// Adds up a stretch of the timeline as `report --time-range` does: an event that overlaps it counts whole.

/** The visible times, rounded outwards by about a pixel, within those that the page covers. */
function stretchOf(view, { page }) {
  const grain = 10 ** Math.max(Math.floor(Math.log10(view.length)) - 3, 0);
  const rounded = [Math.floor(view.from / grain) * grain, Math.ceil(view.to / grain) * grain];
  return rounded.map((time) => clamp(time, ...page));
}

/** A time range cannot start before zero, or be empty. */
function commandFor(command, [from, to]) {
  const since = Math.max(from, 0);
  return `${command} --time-range ${seconds(since)}s:${seconds(Math.max(to, since + 1))}s`;
}

class Tally {
  rows = new Map();
  totals = { count: 0, total_ns: 0 };

  add(key, time, count = 1) {
    let row = this.rows.get(key);
    if (!row) this.rows.set(key, (row = { key, count: 0, total_ns: 0 }));
    row.count += count;
    row.total_ns += time;
    this.totals.count += count;
    this.totals.total_ns += time;
  }
}

/** The time that at least one of the spans covers. */
function covered(starts, ends) {
  [starts, ends] = [starts, ends].map((times) => Float64Array.from(times).sort());
  return starts.reduce((sum, start, i) => sum + ends[i] - Math.max(start, ends[i - 1] ?? start), 0);
}

/** `aggregated` has the tracks that have buckets there. A bucket keeps no names, and counts by how much of it is inside. */
function addUp(lanes, [from, to]) {
  const [kernels, copies, sites, calls, pauses, host, work] = Array.from({ length: 7 }, () => new Tally());
  const found = { kernels, copies, sites, calls, pauses, host, work, lost: 0, busy: 0, aggregated: new Set() };
  const inside = ({ start, end }, i) => Math.min(end[i], to) - Math.max(start[i], from);
  for (const process of lanes.processes) {
    const [starts, ends] = [[], []];
    const adders = {
      stream(spans, i, { kind, pooled }, time) {
        (kind === "kernel" ? kernels : copies).add(spans.name(i), time);
        const site = lanes.sites[spans.columns.stack[i]];
        if (site) sites.add(site, time);
        if (!pooled) work.add("", time);
        starts.push(Math.max(spans.start[i], from));
        ends.push(Math.min(spans.end[i], to));
      },
      calls(spans, i, { api, lost }, time) {
        if (api) calls.add(spans.name(i), time); // NVRTC's builds are no calls of an API.
        if (lost) found.lost++;
      },
      pauses: (spans, i, traits, time) => pauses.add("", time),
      samples: (spans, i, { kind }) =>
        kind === "running" && inside(spans, i) && host.add(spans.name(i), inside(spans, i)),
    };
    for (const { track, tracks } of process.lanes.filter((lane) => adders[lane.track])) {
      const addBucket = (spans, i) => {
        const share = inside(spans, i) / (spans.end[i] - spans.start[i] || 1);
        found.aggregated.add(track);
        if (track === "stream") work.add("", spans.busy(i) * share, spans.columns.count[i] * share);
      };
      const addEvent = (spans, i) => adders[track](spans, i, spans.traits(i), spans.columns.duration[i] ?? 0);
      for (const each of tracks)
        each.between(from, to, (i) => (each.spans.areBuckets ? addBucket : addEvent)(each.spans, i));
    }
    found.busy += covered(starts, ends);
  }
  return found;
}
