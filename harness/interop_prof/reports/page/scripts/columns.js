// The kinds of a table's column. A column has a `heading`, a `value` of a row, which sorts, and a `format` of that.
// `exact` is the value in a tip, and `plain` in a copy, whose heading names the `unit`. `totalKey` gives it a total.
// One that `isNote` is a sentence, which is shown under its row.

const valueOf = (key) => (typeof key === "string" ? (row) => row[key] : key);
const shortened = (text) => (text == null ? MISSING : printable(text, 160));
const digits = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 6 });

function words(heading, key, format = shortened) {
  return { heading, value: valueOf(key), format, exact: String, plain: String, isText: true };
}

function figure(heading, key, format, unit) {
  const exact = (value) => [digits(value), unit].filter(Boolean).join(" ");
  return { heading, value: valueOf(key), format, unit, exact, plain: String };
}

const timeColumn = (heading, key) => figure(heading, key, duration, "ns");
const sizeColumn = (heading, key) => figure(heading, key, size, "bytes");
const countColumn = (heading, key) => figure(heading, key, whole);
const TIME = { ...timeColumn("Total", "total_ns"), totalKey: "total_ns" };
const COUNT = { ...countColumn("Count", "count"), totalKey: "count" };

function shareColumn(all) {
  const share = (time) => (all ? (100 * time) / all : 0);
  return {
    ...figure("Share", "total_ns", (time) => percent(time, all), "%"),
    exact: (time) => `${digits(share(time))}%, which is ${digits(time)} ns of ${digits(all)} ns`,
    plain: (time) => String(share(time)),
  };
}

/** A kernel's row has its longest launch's value. Where its launches differ, this gives the least and the most. */
function varying(column, key) {
  const either = (show) => (value, row) => {
    const [least, most] = row.variety?.[key] ?? [];
    return least === most ? show(value) : `${show(least)} to ${show(most)}`;
  };
  return { ...column, format: either(column.format), exact: either(column.exact), plain: either(column.plain) };
}

function shapeColumn() {
  const threads = (row) => row.global_size?.reduce((product, length) => product * length);
  const several = ({ variety }) => variety?.shapes > 1 && counted(variety.shapes, "shape");
  const format = (count, row) => {
    if (count == null) return MISSING;
    const { grid, block, global_size } = row;
    return (
      several(row) ||
      (grid ? `${dimensions(grid)} \u00d7 ${dimensions(block)}` : `${dimensions(global_size)} work-items`)
    );
  };
  const exact = (count, row) => {
    const [grid, block, all] = [row.grid, row.block, row.global_size].map((sizes) => sizes?.join(" \u00d7 "));
    const shape = grid
      ? `${grid} blocks of ${block} threads, which is ${counted(count, "thread")}`
      : `${all} work-items, in groups that the driver chose`;
    return several(row) ? `${several(row)}. The longest launch had ${shape}.` : shape;
  };
  return { heading: "Grid \u00d7 block", value: threads, format, exact, plain: format };
}
