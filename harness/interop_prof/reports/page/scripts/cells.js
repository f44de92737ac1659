// A table's cells: their tips, the keys that move between them, and their text for the clipboard.

/** `shown` stands in for the column's format. */
function cellOf(column, value, row, shown = column.format(value, row)) {
  const cell = element(column.isText ? "td.text" : "td", { tabIndex: -1 }, shown);
  if (value == null) return cell;
  if (!column.isText) cell.dataset.value = value;
  return withTip(cell, () => [column.heading, printable(column.exact(value, row), 2000)]);
}

/** The cells are one stop for Tab, and the arrows move among those that have a value. */
function listenToCells(table) {
  const cells = () => [...table.querySelectorAll("td[tabindex]")];
  let entry = Object.assign(cells()[0] ?? {}, { tabIndex: 0 });
  table.onkeydown = (event) => {
    const cell = event.target.closest("td[tabindex]");
    const by = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!cell || !by) return;
    event.preventDefault();
    const isAcross = event.key === "ArrowLeft" || event.key === "ArrowRight";
    const line = cells().filter((each) =>
      isAcross ? each.parentNode === cell.parentNode : each.cellIndex === cell.cellIndex,
    );
    const next = line[line.indexOf(cell) + by];
    if (!next) return;
    entry.tabIndex = -1;
    (entry = Object.assign(next, { tabIndex: 0 })).focus();
  };
  return table;
}

/** With tabs between exact values. A row that breaks another down repeats its name, and has its own in a last column. */
function tableText(columns, rows) {
  const hasParts = rows.some((row) => row.under?.length);
  const plain = (column, row) => (column.value(row) == null ? "" : column.plain(column.value(row), row));
  const headings = columns.map(({ heading, unit }) => (unit ? `${heading} (${unit})` : heading));
  const linesOfRow = (row) => [
    [...columns.map((column) => plain(column, row)), ""],
    ...(row.under ?? []).map((part) => [
      ...columns.map((column, index) => (column.isText ? (index ? "" : plain(column, row)) : plain(column, part))),
      part.name,
    ]),
  ];
  const field = (text) => (text.includes('"') ? `"${printable(text).replaceAll('"', '""')}"` : printable(text));
  const lines = [[...headings, "Of which"], ...rows.flatMap(linesOfRow)];
  return lines.map((line) => `${(hasParts ? line : line.slice(0, -1)).map(field).join("\t")}\n`).join("");
}
