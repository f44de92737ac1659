// What the timeline can mark. A subject has a name such as `advice.0` or `site.3.1`, by the places of its rows.
// It gives its `words`, the `typical` event that the analysis chose, and `has(lane, i)` for the events that are its own.

const SUBJECTS = {
  advice({ summary }, lanes, number) {
    const item = summary.advice[number];
    const has = (lane, i) => lane.events.traits(i).faults & (1 << number);
    return item && { words: `that ${item.code} blames`, typical: item.typical, has };
  },

  site({ summary }, lanes, number, part) {
    const row = summary.tables.call_sites.rows[number];
    const work = row?.works[part ?? 0];
    if (!work) return null;
    const [stacks, name] = [lanes.stacksAt(row), part == null ? null : workName(work)];
    // Work that lost its timing has only its call.
    const has = ({ track, events }, i) =>
      stacks[events.columns.stack[i]] &&
      (track === "stream"
        ? name == null || events.name(i) === name
        : events.traits(i).lost && (name == null || events.kernel(i) === work.kernel));
    return {
      words: `${name == null ? "" : `of ${shortened(name)} `}from ${shortened(row.place)}`,
      typical: work.typical,
      has,
    };
  },

  failure({ summary }, lanes, number) {
    const row = summary.tables.failed_calls.rows[number];
    if (!row) return null;
    const stacks = lanes.stacksAt(row);
    const has = ({ events }, i) =>
      events.traits(i).error === row.error &&
      events.name(i) === row.function &&
      events.kernel(i) === row.kernel &&
      (row.method ? stacks[events.columns.stack[i]] : !lanes.sites[events.columns.stack[i]]);
    const where = row.place ? ` at ${shortened(row.place)}` : "";
    return { words: `of ${row.function} that returned ${row.error}${where}`, typical: row.typical, has };
  },

  range({ summary }, lanes, number, isSlowest) {
    const row = summary.tables.ranges.rows[number];
    const has = ({ track, events }, i) => track === "ranges" && isTurnOf(row, events, i);
    return row && { words: `named ${shortened(row.name)}`, typical: isSlowest ? row.slowest : row.typical, has };
  },

  line({ account }, lanes, number) {
    const line = account?.lines[number];
    const stacks = line && lanes.stacksAt(line);
    // A call goes with its work, where it has any.
    const has = ({ events }, i) =>
      stacks[events.columns.stack[i]] && !["launching", "copying"].includes(events.traits(i).kind);
    return line && { words: `from ${shortened(line.place)}`, has };
  },
};

function subjectNamed(content, lanes, name) {
  const [kind, ...numbers] = name.split(".");
  return Object.hasOwn(SUBJECTS, kind) ? SUBJECTS[kind](content, lanes, ...numbers.slice(0, 2).map(Number)) : null;
}
