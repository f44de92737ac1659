// The table of ranges, and what the timeline's panel says of one turn.

function rangeTable(ranges, timeline) {
  const rows = ranges.rows.map((row, number) => ({ ...row, number }));
  const mostly = {
    ...words("Mostly", "mostly", (text, { parts }) => element("span.mostly", parts.length && barOf(parts), text)),
    exact: (_, { parts }) =>
      parts.map(({ name, total_ns }) => `${name} ${digits(total_ns)} ns`).join(", ") || "Not measured",
  };
  const slowest = words("Slowest turn", "slowest_words", (text, { number }) => [
    printable(text, 400),
    timeline && [" ", timeline.marks.link("Show it", `range.${number}.1`)],
  ]);
  const columns = [
    words("Range", "name", (name, { number }) => leading(timeline, name || "(unnamed)", `range.${number}`)),
    rows.some((row) => row.domain) && words("Domain", "domain"),
    TIME,
    COUNT,
    timeColumn("Median", "median_ns"),
    timeColumn("99th pct", "p99_ns"),
    countColumn("Launches", "launches"),
    timeColumn("GPU time", "gpu_ns"),
    mostly,
    rows.some((row) => row.slowest) && { ...slowest, isNote: true },
  ];
  return new Table(columns.filter(Boolean), { ...ranges, rows });
}

const isTurnOf = (row, spans, i) => spans.name(i) === row.name && (spans.traits(i).domain ?? null) === row.domain;

function turnDetails({ summary }, event) {
  if (!isRange(event)) return null;
  const { spans, index } = event;
  const [launches, gpuTime] = spans.columns.owned[index];
  const row = summary.tables.ranges.rows.find((each) => isTurnOf(each, spans, index));
  const spread = row?.count > 1 && [
    element("h4", `All ${whole(row.count)} turns`),
    definitions([
      ["Median", duration(row.median_ns)],
      ["99th percentile", duration(row.p99_ns)],
    ]),
    row.slowest_words && element("p", row.slowest_words),
  ];
  return [
    element("h4", "Submitted inside it, whenever it ran"),
    definitions([
      ["Launches", whole(launches)],
      ["GPU time", duration(gpuTime)],
    ]),
    spread,
    row && element("p.quiet", "For a report of this range: ", element("code", row.command)),
  ];
}
