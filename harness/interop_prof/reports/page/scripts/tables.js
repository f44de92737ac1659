// The columns of each table, and the tabs that choose between them.

const valueOf = (key) => (typeof key === "string" ? (row) => row[key] : key);
const shortened = (text) => (text == null ? MISSING : printable(text, 160));
const words = (heading, key, format = shortened) => ({ heading, value: valueOf(key), format, isText: true });
const figure = (heading, key, format = duration) => ({ heading, value: valueOf(key), format });
const TIME = { ...figure("Total", "total_ns"), totalKey: "total_ns" };
const COUNT = { ...figure("Count", "count", whole), totalKey: "count" };

function transferName({ op, direction }) {
  if (op === "copy") return `copy ${direction ?? ""}`.trim();
  return op === "map" && direction === "HtoD" ? "unmap" : op;
}

function kernelColumn(key, timeline) {
  return words("Kernel", key, (name, row) => [
    timeline?.longestLaunches.has(name)
      ? link(shortened(name), () => timeline.jump(timeline.longestLaunches.get(name)))
      : shortened(name),
    row.replayed && badge(`${whole(row.replayed)} replayed`, "Run several times for counters."),
    row.timed < row.count &&
      badge(`${whole(row.count - row.timed)} not timed`, "Counted, and not in the times."),
  ]);
}

function kernelColumns(kernels, timeline) {
  const threads = (row) => row.global_size?.reduce((product, length) => product * length);
  const shape = (_, { grid, block, global_size }) =>
    grid
      ? `${dimensions(grid)} \u00d7 ${dimensions(block)}`
      : global_size
        ? `${dimensions(global_size)} work-items`
        : MISSING;
  return [
    kernelColumn("name", timeline),
    TIME,
    figure("Share", "total_ns", (time) => percent(time, kernels.totals.total_ns)),
    COUNT,
    ...["Mean", "Median", "Min", "Max"].map((heading) => figure(heading, `${heading.toLowerCase()}_ns`)),
    figure("Grid \u00d7 block", threads, shape),
    figure("Registers", "registers", whole),
    figure("Shared", "shared_bytes", size),
  ];
}

function counterTable(kernels, timeline) {
  const rows = kernels.rows.flatMap((kernel) => kernel.counters.map((counter) => ({ ...counter, kernel })));
  const columns = [
    kernelColumn((row) => row.kernel.name, timeline),
    words("Counter", "name", (name, row) => [name, row.approximate && approximation()]),
    figure("Mean", "value", (_, row) => quantity(row)),
    figure("Replayed launches", (row) => row.kernel.replayed, whole),
  ];
  return new Table(columns, { rows, length: rows.length });
}

function tablesOf({ kernels, call_sites, copies, implicit_copies, api_calls, failed_calls, ranges }, timeline) {
  const work = words("Work", (row) => (row.op === "launch" ? row.kernel : transferName(row)));
  const bytes = [figure("Bytes", "bytes", size), figure("Throughput", "bytes_per_second", rate)];
  const failures = [
    words("Call", "function"),
    words("Error", "error"),
    words("Kernel", "kernel"),
    words("Call site", "place"),
  ];
  return {
    Kernels: new Table(kernelColumns(kernels, timeline), kernels),
    "Call sites": new Table([words("Call site", "place"), work, TIME, COUNT], call_sites),
    Copies: new Table([words("Transfer", transferName), TIME, COUNT, ...bytes], copies),
    "Implicit copies": new Table(
      [words("Cause", "cause"), words("Direction", "direction"), words("Call site", "place"), TIME, COUNT, bytes[0]],
      implicit_copies,
    ),
    "API calls": new Table(
      [words("Call", "name"), TIME, COUNT, figure("Max", "max_ns"), figure("Failed", "failed", whole)],
      api_calls,
    ),
    "Failed calls": new Table([...failures, COUNT], failed_calls),
    "NVTX ranges": new Table([words("Range", "name"), words("Domain", "domain"), TIME, COUNT], ranges),
    Counters: counterTable(kernels, timeline),
  };
}

function showTables({ summary }, timeline) {
  const tables = Object.entries(tablesOf(summary.tables, timeline)).filter(([, table]) => table.rows.length);
  const choose = (table) => () => {
    byId("filter").oninput = () => table.draw();
    table.draw();
  };
  byId("tables").hidden = !tables.length;
  showTabs(
    byId("tabs"),
    tables.map(([name, table]) => [name, choose(table)]),
  );
}
