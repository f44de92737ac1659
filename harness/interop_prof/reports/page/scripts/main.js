// Unpacks the content, which is JSON in gzip in base64, and shows it.

function decoded(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
}

function unpacked() {
  const packed = new Response(decoded(byId("content").textContent)).body;
  return new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
}

function show(content) {
  byId("unopened").hidden = true;
  document.querySelector("main").hidden = false;
  rankKernels(content.summary.tables.kernels.rows);
  showSummary(content);
  showAccount(content);
  showFlame(content);
  showTables(content, showTimeline(content));
  performance.mark("opened");
}

fill(byId("unopened"), "Opening\u2026");
try {
  show(await unpacked());
} catch (error) {
  fill(
    byId("unopened"),
    `This page is damaged, or this browser is too old for it (${error.message}).`,
  ).hidden = false;
  throw error;
}
