// The tip that follows the pointer, or the keyboard's focus.

function showTip(event, name, ...lines) {
  const tip = fill(
    byId("tip"),
    element("b", printable(name, 200)),
    lines.map((line) => line && element("div", line)),
  );
  tip.hidden = false;
  const left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20);
  const below = event.clientY + 18;
  const top = below + tip.offsetHeight < innerHeight ? below : event.clientY - tip.offsetHeight - 10;
  styled(tip, { left: `${Math.max(left, 0)}px`, top: `${top}px` });
}

function hideTip() {
  byId("tip").hidden = true;
}

/** Gives an element a tip. `words` returns its name and its lines. */
function withTip(target, words) {
  target.onpointermove = (event) => {
    event.stopPropagation();
    showTip(event, ...words());
  };
  target.showTip = () => {
    const { left, bottom } = target.getBoundingClientRect();
    showTip({ clientX: left, clientY: bottom - 12 }, ...words());
  };
  target.onfocus = () => target.matches(":focus-visible") && target.showTip();
  target.onpointerleave = target.onblur = hideTip;
  return target;
}

// The focus scrolls its element into sight, and that tip has to move with it.
function moveTip() {
  const focused = document.querySelector(":focus-visible");
  const { top, bottom } = focused?.getBoundingClientRect() ?? {};
  if (focused?.showTip && !byId("tip").hidden && bottom > 0 && top < innerHeight) focused.showTip();
  else hideTip();
}

addEventListener("scroll", moveTip, true);
addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());
