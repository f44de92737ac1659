// Builds elements. Strings only ever become text nodes: nothing on the page parses markup.

const byId = (id) => document.getElementById(id);

/** `element("p.quiet", "text", child)`. A leading object sets properties, and false children are left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(made, children.shift());
  return fill(made, children);
}

function fill(parent, ...children) {
  const present = children.flat(Infinity).filter(Boolean);
  const lines = (text) =>
    text
      .split("\n")
      .map((line) => printable(line))
      .join("\n");
  parent.replaceChildren(...present.map((child) => (typeof child === "string" ? lines(child) : child)));
  return parent;
}

function styled(target, style) {
  Object.assign(target.style, style);
  return target;
}

/** No button, since a drag that starts in one does not select its text. Such a drag is no click. */
function link(text, follow) {
  const made = element("span.link", { role: "link", tabIndex: 0 }, text);
  made.onclick = (event) => {
    event.preventDefault();
    if (getSelection().isCollapsed || !getSelection().containsNode(made, true)) follow();
  };
  made.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    follow();
  };
  return made;
}

const badge = (text, meaning) => withTip(element("span.badge", { tabIndex: 0 }, text), () => [text, meaning]);
const swatch = (background) => styled(element("span.swatch"), { background });
const approximation = () => badge("approximation", "This GPU has no counter that means exactly this.");

/** Fills a list of tabs from pairs of a name and what to do when it is chosen. Chooses the first, and returns them. */
function showTabs(list, choices) {
  const tabs = choices.map(([name, choose], index) => {
    const tab = element("button", { role: "tab" }, name);
    tab.onclick = () => {
      tabs.forEach((each) => each.setAttribute("aria-selected", each === tab));
      choose();
    };
    tab.onkeydown = ({ key }) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const next = by && tabs.at((index + by) % tabs.length);
      next?.focus();
      next?.onclick();
    };
    return tab;
  });
  fill(list, tabs);
  tabs[0]?.onclick();
  return tabs;
}

/** Clears a canvas, and returns a context that draws in CSS pixels at the screen's resolution. */
function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = '11px system-ui, "Liberation Sans", sans-serif';
  context.textBaseline = "middle";
  return { context, width, height };
}

const pointerX = (event, canvas) => event.clientX - canvas.getBoundingClientRect().left;
