// The differential flame graph. A box's colour is its change, and its width is its time in the chosen runs.

const CHANGE_FILLS = { slower: "#f2685c", faster: "#4f9cf0" };
const PALEST = 30;
const WIDTHS = {
  "Both runs": (leaf) => leaf.old_ns + leaf.new_ns,
  "Old run": (leaf) => leaf.old_ns,
  "New run": (leaf) => leaf.new_ns,
};

const changeOf = ({ sums }) => sums.new - sums.old;
const signed = (change) => (change > 0 ? "+" : change < 0 ? "-" : "") + duration(Math.abs(change));

function changeStep(frame, byLine) {
  const step = flameStep(frame, byLine);
  const marked = (text) => `${text} (old)`;
  return byLine && frame.is_gone ? { ...step, name: marked(step.name), label: marked(step.label ?? step.name) } : step;
}

/** Nothing, for a change that is small beside the frame's own old time or beside the longer run. */
function wayOf(node, root, least) {
  const floor = Math.max(least.of_itself * node.sums.old, least.of_the_whole * Math.max(root.sums.old, root.sums.new));
  if (!changeOf(node) || Math.abs(changeOf(node)) < floor) return null;
  return changeOf(node) > 0 ? "slower" : "faster";
}

/** Twice or half the time has the full colour. */
function changeColour(node, way) {
  const strength = clamp((2 * Math.abs(changeOf(node))) / Math.max(node.sums.old, node.sums.new), 0, 1);
  return way && `color-mix(in srgb, ${CHANGE_FILLS[way]} ${Math.round(PALEST + strength * (100 - PALEST))}%, white)`;
}

function changeWords(old, now) {
  const share = old && now !== old ? `, ${now > old ? "+" : "-"}${percent(Math.abs(now - old), old)}` : "";
  return `${duration(old)} \u2192 ${duration(now)} (${signed(now - old)}${share})`;
}

function showChanges({ frames, leaves }, least) {
  let width;
  const way = (node) => wayOf(node, graph.root, least);
  const graph = new FlameGraph(byId("flame-panel"), {
    colour: (node) => changeColour(node, way(node)),
    figure: (node) => signed(changeOf(node)),
    tip: ({ sums }) => [changeWords(sums.old, sums.new)],
    found: (nodes) => changeWords(...["old", "new"].map((run) => total(nodes, (node) => node.sums[run]))),
    data: (node) => ({ old: node.sums.old, new: node.sums.new, way: way(node) ?? "" }),
  });
  const draw = () => {
    const steps = frames.map((frame) => changeStep(frame, byId("flame-lines").checked));
    const shaped = (leaf) => ({
      path: [...leaf.frames.map((number) => steps[number]), { name: leaf.name, kind: "part" }],
      total: width(leaf),
      sums: { old: leaf.old_ns, new: leaf.new_ns },
    });
    const root = flameTree("All elapsed time", leaves.map(shaped));
    root.sums = { old: 0, new: 0, ...root.sums };
    graph.show(root);
  };
  const entries = [...Object.entries(CHANGE_FILLS), ["little change", "var(--line)"]];
  fill(byId("flame-legend"), entries.map(([name, colour]) => element("li", swatch(colour), name)));
  byId("flame-lines").onchange = draw;
  const choose = (chosen) => () => {
    width = chosen;
    draw();
  };
  showTabs(byId("flame-views"), Object.entries(WIDTHS).map(([name, each]) => [name, choose(each)]));
}
