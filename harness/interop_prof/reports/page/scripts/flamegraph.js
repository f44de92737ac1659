// A flame graph with its search, for any tree of flametree.js. Callers are above what they call.

const FLAME_ROW = 22;
const CHARACTER_WIDTH = 8;
const LONG_LABEL = 24;
const LEAST_OPENED_SHARE = 0.01; // A sliver of a library can be a hundred frames deep.
const FLAME_HINT = "Click a frame to zoom in, and one above it to zoom out. The arrow keys move between frames.";

class FlameGraph {
  /**
   * Fills `panel`. Of `look`, only the first two are needed:
   *   colour(node)       a box's fill, or nothing for a muted box
   *   tip(node, root)    the lines of its tip, under its name
   *   figure(node)       what follows its label, by default its total as a duration
   *   found(nodes, root) what the outermost matches of a search amount to
   *   data(node)         its data attributes
   *   changed()          called after the reader zooms or searches
   */
  constructor(panel, look) {
    this.look = { figure: (node) => duration(node.total), found: foundTime, ...look };
    const properties = { id: "flame-search", type: "search", placeholder: "Search methods, files and kernels" };
    this.search = element("input", { ...properties, ariaLabel: "Search the flame graph" });
    this.status = element("span.quiet", { id: "flame-status", role: "status" });
    this.graph = element("div", { id: "flame-graph" });
    this.search.oninput = () => this.zoom(this.focus);
    this.search.addEventListener("keydown", ({ key }) => key === "Enter" && this.nextMatch());
    this.graph.onkeydown = (event) => this.move(event);
    fill(panel, element("div.toolbar", this.search, this.status), this.graph);
  }

  /** Gives `focus` the whole width. */
  show(root, focus = root) {
    Object.assign(this, {
      root,
      focus,
      found: searchTree(root, this.search.value),
      rows: [],
      width: this.graph.clientWidth,
    });
    const above = [];
    for (let node = focus.parent; node; node = node.parent) above.unshift(node);
    above.forEach((node, row) => this.box(node, row, 0, 1).classList.add("above"));
    this.descend(focus, above.length, 0);
    this.entry = Object.assign(this.rows[above.length][0], { tabIndex: 0 });
    this.graph.classList.toggle("searched", this.found.matches.size > 0);
    fill(this.graph, this.rows).style.height = `${this.rows.length * FLAME_ROW}px`;
    fill(this.status, this.statusWords());
    hideTip();
  }

  zoom(node) {
    this.show(this.root, node);
    this.look.changed?.();
  }

  nextMatch() {
    const { outermost } = this.found;
    if (outermost.length) this.zoom(outermost[(outermost.indexOf(this.focus) + 1) % outermost.length]);
  }

  statusWords() {
    const { isActive, matches, outermost } = this.found;
    if (!isActive) return FLAME_HINT;
    if (!matches.size) return "No frame matches.";
    const amount = this.look.found(outermost, this.root);
    return `Found ${counted(matches.size, "frame")}, with ${amount}. Enter zooms to each in turn.`;
  }

  descend(node, row, left) {
    const { focus, found } = this;
    const share = node === focus ? 1 : node.total / focus.total;
    const box = this.box(node, row, left, share);
    const least = node.kind === "library" ? LEAST_OPENED_SHARE : LEAST_SHARE;
    if (node !== focus && (node.kind === "pool" || share < least)) {
      const holdsMatch = largestFirst(node).some((each) => found.matches.has(each) || found.holders.has(each));
      return box.classList.toggle("holds-match", holdsMatch);
    }
    for (const child of legibleChildren(node, focus)) {
      this.descend(child, row + 1, left);
      left += child.total / focus.total;
    }
  }

  box(node, row, left, share) {
    const { look } = this;
    // The line is at the end of the label, so in a long one the type gives way.
    const isTight =
      node.kind === "own" && node.label.length > Math.max((share * this.width) / CHARACTER_WIDTH, LONG_LABEL);
    const label = isTight ? node.label.replace(/^[^.]+\./, "") : node.label;
    const box = element("button", { tabIndex: -1 }, `${printable(label, 200)} \u00b7 ${look.figure(node)}`);
    const background = look.colour(node) ?? "";
    const classes = { own: node.kind === "own", pool: node.kind === "pool", muted: !background };
    for (const name in classes) box.classList.toggle(name, classes[name]);
    box.classList.toggle("match", this.found.matches.has(node));
    Object.assign(box.dataset, { ns: node.total }, look.data?.(node));
    box.onclick = () => {
      this.zoom(node);
      this.entry.focus({ preventScroll: true });
    };
    withTip(box, () => [node.name, ...look.tip(node, this.root)]);
    (this.rows[row] ??= []).push(Object.assign(box, { place: { row, left, right: left + share } }));
    const place = { left: `min(${left * 100}%, 100% - 3px)`, width: `${share * 100}%`, top: `${row * FLAME_ROW}px` };
    return styled(box, { ...place, background });
  }

  /** The graph is one stop for Tab, and the arrows move inside it. */
  move(event) {
    const { row, left, right } = event.target.place ?? {};
    const beside = (by) => this.rows[row][this.rows[row].indexOf(event.target) + by];
    const over = (other) =>
      this.rows[other]?.find(({ place }) => place.right > left + 1e-12 && place.left < right - 1e-12);
    const moves = {
      ArrowLeft: () => beside(-1),
      ArrowRight: () => beside(1),
      ArrowUp: () => over(row - 1),
      ArrowDown: () => over(row + 1),
    };
    if (row == null || !moves[event.key]) return;
    event.preventDefault();
    const next = moves[event.key]();
    if (!next) return;
    this.entry.tabIndex = -1;
    (this.entry = Object.assign(next, { tabIndex: 0 })).focus();
  }
}

function foundTime(nodes, root) {
  const time = total(nodes, (node) => node.total);
  return `${duration(time)}, ${percent(time, root.total)} of the graph`;
}
