// A table that sorts, filters and copies. columns.js describes a column.
// A row's `under` has the rows that break it down, which stay with it. Those that are `isExtra` wait to be asked for.

const FIRST_ROWS = 25;
const MORE_ROWS = 500;

class Table {
  constructor(columns, { rows, length = rows.length, totals }, shown = FIRST_ROWS) {
    [this.columns, this.note] = [columns.filter((column) => !column.isNote), columns.find((column) => column.isNote)];
    Object.assign(this, { rows, length, totals, shown, descending: true, words: [], opened: new Set() });
    this.sortedBy = columns.find((column) => column.totalKey === "total_ns");
  }

  /** The rows whose text has every word of the filter, in order. What was not measured comes last. */
  matching() {
    const texts = this.columns.filter((column) => column.isText);
    const textOf = (row) =>
      [...texts.map((column) => column.value(row)), ...(row.under ?? []).map(({ name }) => name)]
        .join(" ")
        .toLowerCase();
    const rows = this.rows.filter((row) => this.words.every((word) => textOf(row).includes(word)));
    if (!this.sortedBy) return rows;
    const { value, isText } = this.sortedBy;
    const compare = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    const order = (a, b) =>
      a == null || b == null ? (a == null) - (b == null) : compare(a, b) * (this.descending ? -1 : 1);
    return rows.sort((a, b) => order(value(a), value(b)));
  }

  /** Fills `parent`, and returns it. */
  show(parent, filter = "") {
    Object.assign(this, { parent, words: filter.toLowerCase().split(/\s+/).filter(Boolean) });
    return this.draw();
  }

  draw() {
    const rows = this.matching();
    this.lines = new Map(
      rows.slice(0, this.shown).map((row, index) => [row, this.linesOf(row, index % 2 ? "tr.even" : "tr")]),
    );
    const table = element(
      "table",
      element(
        "thead",
        element(
          "tr",
          this.columns.map((column) => this.heading(column)),
        ),
      ),
      element("tbody", [...this.lines.values()]),
      this.totals && rows.length && this.footer(rows),
    );
    hideTip();
    return fill(this.parent, listenToCells(table), this.notes(rows));
  }

  /** Draws again, and gives the focus to the first of the lines that are new. */
  reveal(row, line) {
    this.draw();
    this.lines.get(row)[line].cells[0].focus();
  }

  linesOf(row, tag) {
    const isAsked = ({ name }) => this.opened.has(row) || this.words.some((word) => name.toLowerCase().includes(word));
    const parts = row.under ?? [];
    const shown = parts.filter((part) => !part.isExtra || isAsked(part));
    const lines = shown.map((part) => element(`${tag}.under`, this.cellsUnder(part)));
    if (shown.length < parts.length) {
      const open = () => this.opened.add(row) && this.reveal(row, 1 + parts.findIndex((part) => part.isExtra));
      const more = link(`Show ${whole(parts.length - shown.length)} more`, open);
      const place = shown.findLastIndex((part) => "isExtra" in part) + 1;
      lines.splice(place, 0, element(`${tag}.under`, element("td.text", { colSpan: this.columns.length }, more)));
    }
    if (this.note?.value(row)) {
      const cell = element("td.text", { colSpan: this.columns.length }, this.note.format(this.note.value(row), row));
      lines.push(element(`${tag}.under`, cell));
    }
    return [
      element(
        tag,
        this.columns.map((column) => cellOf(column, column.value(row), row)),
      ),
      ...lines,
    ];
  }

  cellsUnder(part) {
    const cell = (column) =>
      column.isText || column.value(part) == null ? element("td") : cellOf(column, column.value(part), part);
    return [cellOf(words("Of which", "name"), part.name, part, part.link?.()), this.columns.slice(1).map(cell)];
  }

  heading(column) {
    const onclick = () => {
      this.descending = column === this.sortedBy ? !this.descending : !column.isText;
      this.sortedBy = column;
      this.draw().querySelector("[aria-sort] button").focus();
      this.onSort?.();
    };
    const heading = element(column.isText ? "th.text" : "th", element("button", { onclick }, column.heading));
    if (column === this.sortedBy) heading.setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    return heading;
  }

  footer(rows) {
    const isAll = rows.length === this.rows.length;
    const sum = (column) => (isAll ? this.totals[column.totalKey] : total(rows, column.value));
    const wasMeasured = (column) => rows.some((row) => column.value(row) != null);
    const cell = (column) => (column.totalKey && wasMeasured(column) ? cellOf(column, sum(column), {}) : element("td"));
    const label = element("td.text", isAll ? "Total" : `Total of ${counted(rows.length, "matching row")}`);
    return element("tfoot", element("tr", label, this.columns.slice(1).map(cell)));
  }

  notes(rows) {
    if (!rows.length) return element("p.quiet", "No row matches the filter.");
    const showMore = () => {
      const first = rows[this.shown];
      this.shown += MORE_ROWS;
      this.reveal(first, 0);
    };
    const left = this.length - this.rows.length;
    return element(
      "p",
      rows.length > this.shown && link(`Show more (${whole(rows.length - this.shown)} left)`, showMore),
      left &&
        element(
          "span.quiet",
          `The total includes ${counted(left, "smaller row")} that only the JSON and CSV reports list.`,
        ),
      copies(element("button.controls", `Copy ${counted(rows.length, "row")}`), () =>
        tableText([...this.columns, this.note].filter(Boolean), rows),
      ),
    );
  }
}
