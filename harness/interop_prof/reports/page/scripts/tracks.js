// A lane's events, or its buckets, as columns. A double holds whole nanoseconds for 104 days.

function runningSums(steps) {
  const sums = new Float64Array(steps);
  for (let i = 1; i < sums.length; i++) sums[i] += sums[i - 1];
  return sums;
}

class Spans {
  /** What never ended lasts until `lastTime`. */
  constructor(columns, timeline, lastTime) {
    this.columns = columns;
    this.timeline = timeline;
    this.start = runningSums(columns.start);
    this.end = this.start.map((start, i) => start + (columns.duration[i] ?? Math.max(lastTime - start, 0)));
    this.correlation = runningSums(columns.correlation ?? []);
    this.length = this.start.length;
    this.areBuckets = "count" in columns;
    this.times = this.areBuckets
      ? new Float64Array(columns.busy)
      : this.end.map((end, i) => (this.traits(i).kind === "blocked" ? 0 : end - this.start[i]));
    this.colours = [];
  }

  name(i) {
    return this.timeline.names[this.columns.name[i]];
  }

  /** Of a call that launches one. */
  kernel(i) {
    return this.timeline.names[this.columns.kernel[i]] ?? null;
  }

  traits(i) {
    return this.areBuckets ? { kind: this.columns.kind[i] } : this.timeline.traits[this.columns.traits[i]];
  }

  /** A thread that waits is not busy, which draws it pale. */
  busy(i) {
    return this.times[i];
  }

  isTrouble(i) {
    const { error, lost } = this.traits(i);
    return Boolean(error || lost);
  }

  colour(i) {
    if (this.isTrouble(i)) return TROUBLE;
    const { kind } = this.traits(i);
    // One method both runs and waits.
    if (kind === "blocked") return colourOf(kind);
    return (this.colours[this.columns.name[i]] ??= colourOf(kind, this.name(i)));
  }
}

/** Some of a lane's spans, in order of their starts, that are drawn side by side. */
class Track {
  constructor(spans, row) {
    Object.assign(this, { spans, row, members: [], reach: [] });
  }

  get end() {
    return this.reach.at(-1) ?? -Infinity;
  }

  add(i) {
    this.members.push(i);
    this.reach.push(Math.max(this.end, this.spans.end[i]));
  }

  /** The first member that lasts until the time. */
  firstFrom(time) {
    let [low, high] = [0, this.members.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.reach[middle] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Calls `visit` with each span that overlaps the times. */
  between(from, to, visit) {
    const { members, spans } = this;
    for (let member = this.firstFrom(from); member < members.length && spans.start[members[member]] <= to; member++) {
      if (spans.end[members[member]] >= from) visit(members[member]);
    }
  }
}

/** Calls that failed or lost their work's timing get tracks of their own, so no neighbour paints over them. */
function troubleOf({ spans, row, members }) {
  const track = Object.assign(new Track(spans, row), { isSolid: true });
  for (const i of members) if (spans.isTrouble(i)) track.add(i);
  return track.members.length ? [track] : [];
}

/** Gives each span the first row that is free, which nests ranges. The last row takes what is left. */
function packed(spans, mostRows) {
  const tracks = [];
  spans.rows = new Uint8Array(spans.length);
  for (let i = 0; i < spans.length; i++) {
    let row = 0;
    while (row < tracks.length && row < mostRows - 1 && tracks[row].end > spans.start[i]) row++;
    (tracks[row] ??= new Track(spans, row)).add(i);
    spans.rows[i] = row;
  }
  return tracks;
}
