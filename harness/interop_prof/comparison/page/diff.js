// The page of a comparison. Python has worded all of it, except the flame graph.

function changeTable({ headings, rows, note, ends_in_words }) {
  const isText = (column) => column === 0 || (ends_in_words && column === headings.length - 1);
  const cells = (tag, texts) => texts.map((text, column) => element(isText(column) ? `${tag}.text` : tag, text));
  const row = ({ cells: texts, is_under, way }) =>
    element(["tr", is_under && "under", way].filter(Boolean).join("."), cells("td", texts));
  const head = element("thead", element("tr", cells("th", headings)));
  return element("section", element("table", head, element("tbody", rows.map(row))), note && element("p.quiet", note));
}

function gateItem({ passed, lines: [verdict, ...failures] }) {
  return element("li", element(passed ? "b.passed" : "b.failed", verdict), failures.map((line) => element("p", line)));
}

openPage((content) => {
  document.title = content.heading;
  fill(byId("setting"), content.heading);
  fill(byId("sentences"), content.sentences.join(" "));
  fill(byId("notices"), content.notices.map((notice) => element("li.notice", notice)));
  fill(byId("gates"), content.gates.map(gateItem));
  fill(byId("explanation"), content.explanation.map(changeTable));
  fill(byId("totals"), content.totals.join(" \u00b7 "));
  fill(byId("evidence"), content.evidence.map(changeTable));
  fill(byId("legend"), content.legend.join(" \u00b7 "));
  byId("flame").hidden = !content.flame;
  if (content.flame) showChanges(content.flame, content.least);
});
