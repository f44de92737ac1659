// Keeps the view in the address's fragment, so that a reload, or a copy of the file elsewhere, opens the same view.
// Each part has `save()`, which gives its keys, and `restore(values)`, whose values are text that anyone may have typed.

const SETTLE_MS = 150; // Browsers limit how often a page may change its address.
const SECTIONS = ["timeline", "flame", "tables"];

const address = {
  follow(parts) {
    this.parts = parts;
    this.defaults = this.values();
    addEventListener("hashchange", () => this.read());
    this.read();
  },

  values() {
    const pairs = this.parts.flatMap((part) => Object.entries(part.save()));
    return Object.fromEntries(pairs.map(([key, value]) => [key, String(value)]));
  },

  /** `section` is where the reader is, and where the address will scroll to. */
  changed(section) {
    if (!this.defaults) return;
    this.section = section;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.write(), SETTLE_MS);
  },

  /** Returns the address. It has only what differs from the first view. */
  write() {
    const changes = Object.entries(this.values()).filter(([key, value]) => value !== this.defaults[key]);
    const fragment = changes.length ? `#${new URLSearchParams([["at", this.section], ...changes])}` : "";
    const written = location.href.split("#")[0] + fragment;
    try {
      history.replaceState(null, "", written);
    } catch {
      // A preview in a sandboxed frame may not change its address, and works without.
    }
    return written;
  },

  read() {
    const given = new URLSearchParams(location.hash.slice(1));
    const keys = Object.keys(this.defaults);
    if (!keys.some((key) => given.has(key))) return;
    const values = Object.fromEntries(keys.map((key) => [key, given.get(key) ?? this.defaults[key]]));
    this.parts.forEach((part) => part.restore(values));
    clearTimeout(this.timer);
    this.section = SECTIONS.includes(given.get("at")) ? given.get("at") : SECTIONS[0];
    history.scrollRestoration = "manual";
    byId(this.section).scrollIntoView();
  },
};
