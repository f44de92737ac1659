// Where the time went. Every word and share comes from the text report.

function showAccount({ account, summary }, timeline) {
  const causes = summary.idle.map(([cause, time]) => element("p", element("b", `${time} `), cause));
  const gaps =
    causes.length &&
    element("details", { open: !account }, element("summary", "What the GPU waited for, in its long gaps"), causes);
  byId("account").hidden = !account && !gaps;
  if (!account) return fill(byId("account"), gaps);
  const notes = account.notes.map((note) => element("p.quiet.note", note));
  fill(
    byId("account"),
    element("h2", account.opening),
    element(
      "div.halves",
      element("div.parts", partsOf(account), notes, gaps),
      account.lines.length && element("div.lines", linesOf(account, timeline)),
    ),
    account.first_fix && firstFix(account, summary, timeline),
  );
}

function firstFix({ first_fix, first_advice, first_line, lines }, summary, timeline) {
  const hasLine = first_line != null && timeline?.lanes.hasSite(lines[first_line]);
  const way = hasLine
    ? timeline.marks.link(TO_TIMELINE, `line.${first_line}`)
    : adviceLink(summary, first_advice, timeline);
  return element(
    "p.notice",
    element("span", { id: "first-fix" }, element("b", "First fix: "), first_fix),
    way && [" ", way],
  );
}

function barOf(pieces) {
  const piece = ({ part, total_ns, title = "" }) =>
    styled(element("div", { title }), { background: PART_FILLS[part], flex: `${total_ns} 0 0` });
  return element("div.bar", pieces.map(piece));
}

function partsOf({ parts }) {
  const item = ({ part, name, total_ns, share }) => {
    const figures = [element("span", duration(total_ns)), element("b", share)];
    const made = element("li", swatch(PART_FILLS[part]), element("span.name", name), figures);
    Object.assign(made.dataset, { part, ns: total_ns });
    return made;
  };
  const titled = parts.map((each) => ({ ...each, title: `${each.name}: ${duration(each.total_ns)}` }));
  return parts.length && [barOf(titled), element("ul.legend", parts.map(item))];
}

function linesOf({ lines }, timeline) {
  const text = (words) => element("td.text", { title: words }, printable(words, 160));
  const figures = ({ total_ns, share }) => [element("td", duration(total_ns)), element("td", share)];
  const mix = (parts) => barOf(Object.entries(parts).map(([part, total_ns]) => ({ part, total_ns })));
  const place = (line, index) =>
    timeline?.lanes.hasSite(line)
      ? element("td.text", { title: line.place }, timeline.marks.link(printable(line.place, 160), `line.${index}`))
      : text(line.place);
  const rows = (line, index) => [
    element("tr", place(line, index), figures(line), element("td.mix", mix(line.parts)), text(line.doing)),
    line.callers.map((caller) =>
      element("tr.under", text(`called from ${caller.place}`), figures(caller), element("td", { colSpan: 2 })),
    ),
  ];
  const headings = [
    element("th.text", "Line"),
    element("th", "Time"),
    element("th", "Share"),
    element("th.text", { colSpan: 2 }, "Doing"),
  ];
  return element("table", element("thead", element("tr", headings)), element("tbody", lines.map(rows)));
}
