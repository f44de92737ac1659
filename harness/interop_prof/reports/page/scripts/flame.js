// The report's flame graph. At the bottom is a part of the elapsed time, or the device's work.

const MAIN_PART_SHARE = 0.9;
// How many frames are shown of the library that the user's line called.
const LIBRARY_DEPTHS = { host: Infinity, waiting: 1, "start-up": 1 };
const FLAME_VIEWS = {
  elapsed: { tab: "Elapsed time", root: "All elapsed time", whole: "the elapsed time" },
  gpu: { tab: "GPU time", root: "All GPU work", whole: "GPU time" },
};

function flameLeaf(content, leaf, { byLine, withLibraries }) {
  const { frames, site } = stackAt(content, leaf.stack);
  const innermost = site - (LIBRARY_DEPTHS[leaf.part] ?? 0);
  const isShown = (frame, depth) => !frame.library || (depth >= innermost && depth <= site);
  const steps = (withLibraries ? frames : frames.filter(isShown)).map((frame) => flameStep(frame, byLine));
  return {
    path: [...steps.reverse(), { name: leaf.name, kind: leaf.kind ?? "part" }],
    total: leaf.total_ns,
    sums: leaf.part ? { [leaf.part]: leaf.total_ns, estimated: Number(leaf.is_estimate ?? 0) } : { count: leaf.count },
  };
}

const partsIn = ({ sums }) =>
  Object.keys(sums)
    .filter((key) => key in PART_FILLS)
    .sort((a, b) => sums[b] - sums[a]);

/** A frame of the user's whose time is nearly all of one part has a paler shade of that part's colour. */
function flameColour(node) {
  const { kind, name, sums, total } = node;
  if (["library", "root", "pool"].includes(kind)) return null;
  const [part] = partsIn(node);
  if (kind !== "own") return kind === "part" ? PART_FILLS[part] : colourOf(kind, name);
  return sums[part] >= MAIN_PART_SHARE * total ? `color-mix(in srgb, ${PART_FILLS[part]} 75%, white)` : MIXED_PARTS;
}

class Flame {
  constructor(content, views) {
    Object.assign(this, { content, views });
    this.graph = new FlameGraph(byId("flame-panel"), {
      colour: flameColour,
      tip: (node, root) => this.tip(node, root),
      data: (node) => (node.kind === "part" ? { part: partsIn(node)[0] } : {}),
      changed: () => address.changed("flame"),
    });
    byId("flame-lines").onchange = byId("flame-libraries").onchange = () => this.show(this.view);
    this.tabs = showTabs(
      byId("flame-views"),
      views.map((view) => [FLAME_VIEWS[view].tab, () => this.show(view)]),
    );
  }

  save() {
    const [lines, libraries] = ["lines", "libraries"].map((name) => Number(byId(`flame-${name}`).checked));
    return { flame: this.view, lines, libraries, frame: this.graph.focus.number, search: this.graph.search.value };
  }

  restore({ flame, lines, libraries, frame, search }) {
    byId("flame-lines").checked = lines !== "0";
    byId("flame-libraries").checked = libraries === "1";
    this.graph.search.value = search;
    (this.tabs[this.views.indexOf(flame)] ?? this.tabs[0]).onclick();
    this.graph.show(this.graph.root, nodeNumbered(this.graph.root, frame));
  }

  tip(node, root) {
    const { kind, total, sums } = node;
    const operations = sums.count ? `, in ${counted(sums.count, "operation")}` : "";
    const nameOf = (part) => this.content.account.parts.find((each) => each.part === part).name;
    const partLine = (part) => [swatch(PART_FILLS[part]), `${nameOf(part)} ${duration(sums[part])}`];
    return [
      `${duration(total)}, ${percent(total, root.total)} of ${FLAME_VIEWS[this.view].whole}${operations}`,
      ...(kind === "part" ? [] : partsIn(node).map(partLine)),
      kind === "part" &&
        sums.estimated &&
        "This is an estimate: the line's time is split by the durations of its work.",
      kind === "pool" && "Click to open them.",
    ];
  }

  show(view) {
    const { content } = Object.assign(this, { view });
    const hasStacks = content.flame[view].some((leaf) => content.stacks[leaf.stack]?.frames.length);
    const parts = view === "elapsed" ? content.account.parts : [];
    [byId("flame-options").hidden, byId("flame-note").hidden] = [!hasStacks, hasStacks];
    fill(
      byId("flame-legend"),
      parts.map(({ part, name }) => element("li", swatch(PART_FILLS[part]), name)),
      hasStacks && element("li", swatch(MIXED_PARTS), parts.length ? "your code, in several parts" : "your code"),
      hasStacks && element("li", swatch("var(--line)"), "libraries"),
    );
    const options = { byLine: byId("flame-lines").checked, withLibraries: byId("flame-libraries").checked };
    const leaves = content.flame[view].map((leaf) => flameLeaf(content, leaf, options));
    this.graph.show(flameTree(FLAME_VIEWS[view].root, leaves));
    address.changed("flame");
  }
}

function showFlame(content) {
  const views = Object.keys(FLAME_VIEWS).filter((view) => content.flame[view].length);
  byId("flame").hidden = !views.length;
  return views.length ? new Flame(content, views) : null;
}
