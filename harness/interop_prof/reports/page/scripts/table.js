// A table that sorts and filters. A column is `{heading, value, format, isText, totalKey}`.
// A row's `under` has the rows that break it down, which stay with it.

const FIRST_ROWS = 25;
const MORE_ROWS = 500;

class Table {
  constructor(columns, { rows, length, totals }) {
    Object.assign(this, { columns, rows, length, totals, shown: FIRST_ROWS, descending: true });
    this.sortedBy = columns.find((column) => column.totalKey === "total_ns");
  }

  /** The rows whose text has every word of the filter, in order. What was not measured comes last. */
  matching(filter) {
    const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
    const texts = this.columns.filter((column) => column.isText);
    const textOf = (row) =>
      [...texts.map((column) => column.value(row)), ...(row.under ?? []).map(({ name }) => name)]
        .join(" ")
        .toLowerCase();
    const rows = this.rows.filter((row) => words.every((word) => textOf(row).includes(word)));
    if (!this.sortedBy) return rows;
    const { value, isText } = this.sortedBy;
    const compare = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    const order = (a, b) =>
      a == null || b == null ? (a == null) - (b == null) : compare(a, b) * (this.descending ? -1 : 1);
    return rows.sort((a, b) => order(value(a), value(b)));
  }

  draw() {
    const rows = this.matching(byId("filter").value);
    const line = (row, index) => {
      const tag = index % 2 ? "tr.even" : "tr";
      const cells = this.columns.map((column) => this.cell(column, column.value(row), row));
      return [element(tag, cells), row.under?.map((part) => element(`${tag}.under`, this.cellsUnder(part)))];
    };
    const table = element(
      "table",
      element(
        "thead",
        element(
          "tr",
          this.columns.map((column) => this.heading(column)),
        ),
      ),
      element("tbody", rows.slice(0, this.shown).map(line)),
      this.totals && rows.length && this.footer(rows),
    );
    fill(byId("table"), table, this.notes(rows));
  }

  cell(column, value, row) {
    const title = value == null ? "" : String(value);
    return element(column.isText ? "td.text" : "td", { title }, column.format(value, row));
  }

  cellsUnder(part) {
    const cell = (column) =>
      column.isText || column.value(part) == null ? element("td") : this.cell(column, column.value(part), part);
    return [element("td.text", { title: part.name }, printable(part.name, 160)), this.columns.slice(1).map(cell)];
  }

  heading(column) {
    const onclick = () => {
      this.descending = column === this.sortedBy ? !this.descending : !column.isText;
      this.sortedBy = column;
      this.draw();
      byId("table").querySelector("[aria-sort] button").focus();
    };
    const heading = element(column.isText ? "th.text" : "th", element("button", { onclick }, column.heading));
    if (column === this.sortedBy)
      heading.setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    return heading;
  }

  footer(rows) {
    const isAll = rows.length === this.rows.length;
    const sum = (column) => (isAll ? this.totals[column.totalKey] : total(rows, column.value));
    const wasMeasured = (column) => rows.some((row) => column.value(row) != null);
    const cell = (column) =>
      column.totalKey && wasMeasured(column) ? this.cell(column, sum(column)) : element("td");
    const label = element("td.text", isAll ? "Total" : `Total of ${counted(rows.length, "matching row")}`);
    return element("tfoot", element("tr", label, this.columns.slice(1).map(cell)));
  }

  notes(rows) {
    const showMore = () => {
      this.shown += MORE_ROWS;
      this.draw();
    };
    const left = this.length - this.rows.length;
    return [
      !rows.length && element("p.quiet", "No row matches the filter."),
      rows.length > this.shown &&
        element("p", link(`Show more (${whole(rows.length - this.shown)} left)`, showMore)),
      left &&
        element(
          "p.quiet",
          `The total includes ${counted(left, "smaller row")} that only the JSON and CSV reports list.`,
        ),
    ];
  }
}
