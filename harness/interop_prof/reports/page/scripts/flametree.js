// The tree behind a flame graph. A node has a `name`, a shorter `label`, a `kind`, its width as `total`, and `sums`.
// The kinds "own", "library", "root" and "pool" are known here. Any other is the page's.

const LEAST_SHARE = 0.002;
const POOLS_IN_A_POOL = 20;

function flameNode({ name, label = name, kind }, parent) {
  return { name, label, kind, parent, total: 0, sums: {}, children: new Map() };
}

function addTo(node, { total, sums }) {
  node.total += total;
  for (const key in sums) node.sums[key] = (node.sums[key] ?? 0) + sums[key];
}

/** A frame `{method, file, line, library}` as a step of a path. A library's lines are never told apart. */
function flameStep(frame, byLine = true) {
  const { method, line, library } = frame;
  if (library) return { name: method, kind: "library" };
  // What the profiler says in place of a frame is in brackets.
  if (method.startsWith("(")) return { name: method, kind: "library" };
  const short = method.match(/^(?:[\w$]+\.)+([^.]+\.+[^.]+)$/)?.[1] ?? method;
  if (!byLine) return { name: method, label: short, kind: "own" };
  return { name: placeOf(frame), label: line ? `${short}:${line}` : short, kind: "own" };
}

/** A leaf is `{path, total, sums}`, with its outermost step first. Each node adds up the leaves below it. */
function flameTree(name, leaves) {
  const root = flameNode({ name, kind: "root" }, null);
  root.nodes = [Object.assign(root, { number: 0 })];
  for (const leaf of leaves) {
    let node = root;
    for (const step of leaf.path) {
      const key = `${step.kind} ${step.name}`;
      if (!node.children.has(key)) {
        node.children.set(key, Object.assign(flameNode(step, node), { number: root.nodes.length }));
        root.nodes.push(node.children.get(key));
      }
      node = node.children.get(key);
    }
    for (; node; node = node.parent) addTo(node, leaf);
  }
  return root;
}

function largestFirst(node) {
  return (node.sorted ??= [...node.children.values()].filter((each) => each.total).sort((a, b) => b.total - a.total));
}

/** One node that stands for some of another's children, by their ranks. */
function poolOf(node, first, count) {
  if (node.kind === "pool") return poolOf(node.parent, node.first + first, count);
  const sorted = largestFirst(node).slice(first, first + count);
  const pool = flameNode({ name: counted(sorted.length, "smaller part"), kind: "pool" }, node);
  sorted.forEach((child) => addTo(pool, child));
  return Object.assign(pool, { sorted, first, number: `${node.number}.${first}.${sorted.length}` });
}

/** The node that has this `number`, or else the root. */
function nodeNumbered(root, number) {
  const [index, first, count] = String(number).split(".").map(Number);
  const node = root.nodes[index]?.total ? root.nodes[index] : root;
  return count > 0 && largestFirst(node)[first] ? poolOf(node, first, count) : node;
}

/** Those that are too narrow to draw are pooled. An opened pool that is mostly such is split, so each click gets closer. */
function legibleChildren(node, focus) {
  const children = largestFirst(node);
  const wide = children.filter((child) => child.total >= focus.total * LEAST_SHARE);
  const narrow = children.length - wide.length;
  if (narrow < 2) return children;
  const rest = poolOf(node, wide.length, narrow);
  if (node.kind !== "pool" || rest.total < node.total / 2) return [...wide, rest];
  const each = Math.ceil(narrow / POOLS_IN_A_POOL);
  const firsts = Array.from({ length: Math.ceil(narrow / each) }, (_, i) => i * each);
  return [...wide, ...firsts.map((first) => poolOf(node, wide.length + first, Math.min(each, narrow - first)))];
}

/** The nodes whose names have every word, those above them, and the outermost matches, the largest first. */
function searchTree(root, text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const has = ({ name, label }) => words.every((word) => `${name} ${label}`.toLowerCase().includes(word));
  const matches = new Set(words.length ? root.nodes.filter((node) => node.parent && node.total && has(node)) : []);
  const [holders, outermost] = [new Set(), []];
  for (const match of matches) {
    let isInner = false;
    for (let node = match.parent; node; node = node.parent) {
      holders.add(node);
      isInner ||= matches.has(node);
    }
    if (!isInner) outermost.push(match);
  }
  return { isActive: words.length > 0, matches, holders, outermost: outermost.sort((a, b) => b.total - a.total) };
}
