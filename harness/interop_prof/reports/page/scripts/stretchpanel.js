// The totals of the visible stretch, under the timeline.

const STRETCH_ROWS = 5;

class StretchPanel {
  constructor(timeline) {
    this.timeline = timeline;
  }

  /** Adding up takes too long for every frame of a drag. */
  showSoon() {
    clearTimeout(this.timer);
    byId("stretch").ariaBusy = true;
    this.timer = setTimeout(() => this.show(), SETTLE_MS);
  }

  show() {
    const { content, lanes } = this.timeline;
    const [panel, stretch] = [byId("stretch"), this.stretch()];
    clearTimeout(this.timer);
    panel.ariaBusy = false;
    if (String(stretch) === this.shown) return;
    this.shown = String(stretch);
    if (!stretch) return fill(panel, element("p.quiet", "Zoom in, or choose a range, for the totals of a stretch."));
    const found = addUp(lanes, stretch);
    const heading = element("h3", `From ${seconds(stretch[0])} s to ${seconds(stretch[1])} s: `);
    fill(
      panel,
      element("div", heading, element("span", { id: "stretch-totals" }, stretchWords(found, stretch, lanes))),
      element("div.tables", stretchTables(found)),
      element("p.quiet", stretchNotes(found, content)),
      stretch[1] > 0 &&
        element(
          "p.quiet",
          "For the account and the advice of this stretch: ",
          element("code", { id: "stretch-command" }, commandFor(content.command, stretch)),
        ),
    );
  }

  /** None in the first view or with all in sight, since the tables below cover those. A range that fills the view is exact. */
  stretch() {
    const { view, chosen, firstView, content } = this.timeline;
    const isAt = ([from, to]) => Math.abs(view.from - from) + Math.abs(view.to - to) <= 2;
    if (chosen && isRange(chosen) && lengthNs(chosen) >= view.length / (1 + 4 * RANGE_MARGIN)) {
      const [from, to] = timesOf(chosen).map((time) => clamp(time, ...content.extent.page));
      if (from >= view.from && to <= view.to) return [from, to];
    }
    return isAt(firstView) || isAt(view.bounds) ? null : stretchOf(view, content.extent);
  }
}

function stretchWords({ kernels, copies, pauses, work, busy, aggregated }, [from, to], { processes }) {
  const taking = ({ totals }, noun) => totals.count && `${counted(totals.count, noun)} (${duration(totals.total_ns)})`;
  if (aggregated.has("stream")) {
    const count = counted(Math.round(Number(work.totals.count.toPrecision(2))), "GPU operation");
    return `about ${count}, which took about ${duration(work.totals.total_ns)}.`;
  }
  const parts = [
    taking(kernels, "launch") || "no launches",
    taking(copies, "transfer"),
    !aggregated.has("pauses") && taking(pauses, "GC pause"),
  ];
  const share = processes.length > 1 ? "summed over the processes" : `${percent(busy, to - from)} of the stretch`;
  return `${parts.filter(Boolean).join(", ")}.${busy ? ` The GPU was busy for ${duration(busy)}, ${share}.` : ""}`;
}

function stretchTables({ kernels, copies, sites, calls, host, aggregated }) {
  const tables = [
    ["kernels", "stream", kernels, [words("Kernel", "key"), TIME, COUNT]],
    ["sites", "stream", sites, [words("Call site", ({ key }) => placeOf(key)), TIME, COUNT]],
    ["copies", "stream", copies, [words("Transfer", "key"), TIME, COUNT]],
    ["calls", "calls", calls, [words("API call", "key"), TIME, COUNT]],
    ["host", "samples", host, [words("Host code", "key"), { ...TIME, heading: "Running, about" }]],
  ];
  return tables
    .filter(([, track, tally]) => tally.rows.size && !aggregated.has(track))
    .map(([name, , { rows, totals }, columns]) =>
      new Table(columns, { rows: [...rows.values()], totals }, STRETCH_ROWS).show(
        element("div.table", { id: `stretch-${name}` }),
      ),
    );
}

function stretchNotes({ lost, aggregated }, { selected }) {
  return [
    selected && `This page has only the run ${selected}. `,
    aggregated.size
      ? "Some lanes are aggregated here, so their totals are approximate or left out. The command gives exact ones."
      : "Work or a call that overlaps the stretch counts whole.",
    lost && ` The work of ${counted(lost, "call")} lost its timing, and is left out.`,
  ];
}
