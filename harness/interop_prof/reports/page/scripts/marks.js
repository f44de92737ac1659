// Marks a subject's events on the timeline, with their calls or their work, and goes from one to the next.

const NEIGHBOURS = 2; // On each side, so that a loop shows as one.
const MOST_CONTEXT = 40; // In lengths of the event. Anything farther off would shrink it to a sliver.
const TRACK_NOUNS = { stream: "GPU operation", calls: "call", pauses: "pause", ranges: "range" };

class Marks {
  constructor(timeline) {
    Object.assign(this, { timeline, name: "", events: [], tracks: new Map() });
  }

  link(text, name) {
    return link(text, () => this.visit(name));
  }

  /** An unknown name clears the marks. */
  set(name) {
    const { content, lanes } = this.timeline;
    this.subject = subjectNamed(content, lanes, name);
    this.name = this.subject ? name : "";
    this.events = [];
    for (const lane of this.subject ? lanes.all : []) {
      for (let i = 0; i < lane.events.length; i++) if (this.subject.has(lane, i)) this.events.push(lane.event(i));
    }
    this.events.sort((a, b) => a.spans.start[a.index] - b.spans.start[b.index]);
    this.tracks = markedTracks(lanes.all, this.events);
    this.isVeiled = !this.events.some(isRange); // What lies under a range is what the reader came to see.
    this.say();
    this.timeline.changed();
  }

  visit(name) {
    this.set(name);
    const { subject, events } = this;
    const median = () => [...events].sort((a, b) => lengthNs(a) - lengthNs(b))[events.length >> 1];
    const typical = (subject.typical && events.find((event) => isInstance(event, subject.typical))) || median();
    if (typical) this.go(this.placeOf(typical));
    byId("timeline").scrollIntoView();
  }

  placeOf(event) {
    return this.events.findIndex(({ spans, index }) => spans === event?.spans && index === event.index);
  }

  step(by) {
    const { chosen, view } = this.timeline;
    let place = this.placeOf(chosen);
    if (place >= 0) place += by;
    else place = this.events.findLastIndex((event) => timesOf(event)[0] < view.from) + (by > 0);
    const focused = document.activeElement;
    this.go((place + this.events.length) % this.events.length);
    focused.focus({ preventScroll: true });
  }

  /** Shows the event with its call or its work, and its neighbours. */
  go(place) {
    const { timeline, events } = this;
    const event = events[place];
    timeline.follow(event);
    if (isRange(event)) return timeline.zoomToChosen();
    const [start, end] = timesOf(event);
    const reach = MOST_CONTEXT * Math.max(end - start, 1000);
    const around = [
      ...events.slice(Math.max(place - NEIGHBOURS, 0), place + NEIGHBOURS + 1),
      ...timeline.partners.slice(0, MOST_ARROWS),
    ];
    const times = around
      .map(timesOf)
      .filter(([from, to]) => from >= start - reach && to <= end + reach)
      .flat();
    const [from, to] = [Math.min(...times), Math.max(...times)];
    timeline.view.show(padded([from, to], to - from > 2 * (end - start) ? 0.1 : 1));
  }

  say() {
    const { subject, events, timeline } = this;
    const notice = Object.assign(byId("marked"), { hidden: !subject });
    if (!subject) return;
    const tracks = new Set(events.map(({ lane }) => lane.track));
    const noun = (tracks.size === 1 && TRACK_NOUNS[[...tracks][0]]) || "event";
    const button = (text, onclick) => element("button", { onclick }, text);
    const clear = () => {
      this.set("");
      byId("chart").focus({ preventScroll: true });
    };
    fill(
      notice,
      element(
        "span",
        element("b", "Marked: "),
        `${counted(events.length, noun)} ${subject.words}.`,
        timeline.content.timeline.bucket_ns && " Any that are aggregated into buckets are not marked.",
      ),
      events.length > 1 && [button("Previous", () => this.step(-1)), button("Next", () => this.step(1))],
      button("Clear", clear),
    );
  }
}

/** Whether this is the event that the analysis names. It names a range by its start alone. */
function isInstance({ lane, spans, index }, { process = lane.process, start_ns, correlation }) {
  return spans.start[index] === start_ns && lane.process === process && spans.correlation[index] === (correlation ?? 0);
}

const lengthNs = ({ spans, index }) => spans.end[index] - spans.start[index];

/** By lane, a track for each row that has one of the events, or the call or the work of one. */
function markedTracks(lanes, events) {
  const flags = new Map(lanes.map((lane) => [lane, new Uint8Array(lane.events.length)]));
  const correlations = new Map();
  const side = (process, track, api) => `${process} ${track} ${api}`;
  for (const { lane, spans, index } of events) {
    flags.get(lane)[index] = 1;
    const key = side(lane.process, { stream: "calls", calls: "stream" }[lane.track], spans.traits(index).api);
    if (!correlations.has(key)) correlations.set(key, new Set());
    correlations.get(key).add(spans.correlation[index]);
  }
  const tracksOf = (lane) => {
    const { process, track, events: spans } = lane;
    const partners = Object.fromEntries(
      ["cuda", "opencl"].map((api) => [api, correlations.get(side(process, track, api))]),
    );
    const [own, rows] = [flags.get(lane), []];
    for (let i = 0; i < spans.length; i++) {
      if (!own[i] && !partners[spans.traits(i).api]?.has(spans.correlation[i])) continue;
      (rows[spans.rows[i]] ??= Object.assign(new Track(spans, spans.rows[i]), { isSolid: true })).add(i);
    }
    return rows.filter(Boolean);
  };
  return new Map(events.length ? lanes.map((lane) => [lane, tracksOf(lane)]) : []);
}
