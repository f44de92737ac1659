// The flame graph, with callers above what they call. At the bottom is a part of the elapsed time, or the device's work.

const FLAME_ROW = 22;
const LEAST_SHARE = 0.002;
const LEAST_OPENED_SHARE = 0.01; // A sliver of a library can be a hundred frames deep.
const MAIN_PART_SHARE = 0.9;
// How many frames are shown of the library that the user's line called.
const LIBRARY_DEPTHS = { host: Infinity, waiting: 1, "start-up": 1 };
const FLAME_VIEWS = {
  elapsed: { tab: "Elapsed time", root: "All elapsed time", whole: "the elapsed time" },
  gpu: { tab: "GPU time", root: "All GPU work", whole: "GPU time" },
};

function flameNode(name, kind, parent) {
  return {
    name,
    kind,
    parent,
    total: 0,
    count: 0,
    parts: {},
    children: new Map(),
    depth: parent ? parent.depth + 1 : 0,
  };
}

function flamePath(content, leaf, withLibraries) {
  const { frames, site } = stackAt(content, leaf.stack);
  const innermost = site - (LIBRARY_DEPTHS[leaf.part] ?? 0);
  const isShown = (frame, depth) => !frame.library || (depth >= innermost && depth <= site);
  const shown = (withLibraries ? frames : frames.filter(isShown)).reverse();
  return [
    ...shown.map(({ method, library }) => [method, library ? "library" : "frame"]),
    [leaf.name, leaf.kind ?? "part"],
  ];
}

function flameTree(content, view, withLibraries) {
  const root = flameNode(FLAME_VIEWS[view].root, "library", null);
  root.whole = FLAME_VIEWS[view].whole;
  root.partNames = Object.fromEntries(content.account?.parts.map(({ part, name }) => [part, name]) ?? []);
  for (const leaf of content.flame[view]) {
    let node = root;
    for (const [name, kind] of flamePath(content, leaf, withLibraries)) {
      const key = `${kind} ${name}`;
      if (!node.children.has(key)) node.children.set(key, flameNode(name, kind, node));
      node = node.children.get(key);
    }
    for (; node; node = node.parent) {
      node.total += leaf.total_ns;
      if (leaf.part) node.parts[leaf.part] = (node.parts[leaf.part] ?? 0) + leaf.total_ns;
      else node.count += leaf.count;
    }
  }
  return root;
}

/** A frame whose time is nearly all of one part has a paler shade of that part's colour. */
function flameColour({ kind, name, parts, total }) {
  if (!Object.keys(parts).length) return colourOf(kind, name);
  const part = Object.keys(parts).find((each) => parts[each] >= MAIN_PART_SHARE * total);
  if (!part) return kind === "library" ? colourOf(kind) : MIXED_PARTS;
  return `color-mix(in srgb, ${PART_FILLS[part]} ${{ part: 100, frame: 70, library: 40 }[kind]}%, white)`;
}

function flameTip(root, { kind, total, count, parts }) {
  const operations = count ? `, in ${counted(count, "operation")}` : "";
  const largestFirst = kind === "part" ? [] : Object.entries(parts).sort((a, b) => b[1] - a[1]);
  return [
    `${duration(total)}, ${percent(total, root.total)} of ${root.whole}${operations}`,
    ...largestFirst.map(([part, time]) => [swatch(PART_FILLS[part]), `${root.partNames[part]} ${duration(time)}`]),
  ];
}

function flameBox(root, node, left, share) {
  const box = element("button", `${printable(node.name, 200)} \u00b7 ${duration(node.total)}`);
  box.dataset.ns = node.total;
  if (node.kind === "part") box.dataset.part = Object.keys(node.parts)[0];
  box.onclick = () => drawFlame(root, node).focus({ preventScroll: true });
  box.onpointermove = (event) => showTip(event, node.name, ...flameTip(root, node));
  box.onpointerleave = hideTip;
  const place = { left: `${left * 100}%`, width: `${share * 100}%`, top: `${node.depth * FLAME_ROW}px` };
  return styled(box, { ...place, background: flameColour(node) });
}

/** The largest first. One node stands for those that are too narrow to draw. */
function legibleChildren(node, least) {
  const children = [...node.children.values()]
    .filter((child) => child.total)
    .sort((a, b) => b.total - a.total);
  const narrow = children.filter((child) => child.total < least);
  const rest = flameNode(counted(narrow.length, "smaller part"), "library", node);
  Object.assign(rest, {
    total: total(narrow, (child) => child.total),
    count: total(narrow, (child) => child.count),
  });
  return [
    ...children.slice(0, children.length - narrow.length),
    ...(rest.total >= least && rest.total ? [rest] : []),
  ];
}

/** Gives `focus` the whole width, and returns its box. */
function drawFlame(root, focus) {
  const boxes = [];
  let deepest = 0;
  const descend = (node, left) => {
    const share = node === focus ? 1 : node.total / focus.total;
    boxes.push(flameBox(root, node, left, share));
    deepest = Math.max(deepest, node.depth);
    if (node.kind === "library" && share < LEAST_OPENED_SHARE) return;
    for (const child of legibleChildren(node, focus.total * LEAST_SHARE)) {
      descend(child, left);
      left += child.total / focus.total;
    }
  };
  descend(focus, 0);
  const above = [];
  for (let node = focus.parent; node; node = node.parent) above.unshift(flameBox(root, node, 0, 1));
  above.forEach((box) => box.classList.add("above"));
  fill(byId("flame-graph"), above, boxes).style.height = `${(deepest + 1) * FLAME_ROW}px`;
  hideTip();
  return boxes[0];
}

function showFlameView(content, view) {
  const toggle = byId("flame-libraries");
  const hasStacks = content.flame[view].some((leaf) => content.stacks[leaf.stack]?.frames.length);
  const parts = view === "elapsed" ? content.account.parts : [];
  toggle.parentElement.hidden = !hasStacks;
  fill(
    byId("flame-note"),
    hasStacks ? "Click a frame to zoom in, and one above it to zoom out." : "This run has no managed stacks.",
  );
  fill(
    byId("flame-legend"),
    parts.map(({ part, name }) => element("li", swatch(PART_FILLS[part]), name)),
  ).hidden = !parts.length;
  toggle.onchange = () => {
    const root = flameTree(content, view, toggle.checked);
    drawFlame(root, root);
  };
  toggle.onchange();
}

function showFlame(content) {
  const views = Object.keys(FLAME_VIEWS).filter((view) => content.flame[view].length);
  byId("flame").hidden = !views.length;
  showTabs(
    byId("flame-views"),
    views.map((view) => [FLAME_VIEWS[view].tab, () => showFlameView(content, view)]),
  );
}
