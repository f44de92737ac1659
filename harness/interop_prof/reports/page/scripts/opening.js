// Unpacks a page's content, which is JSON in gzip in base64.

function decoded(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
}

function unpacked() {
  const packed = new Response(decoded(byId("content").textContent)).body;
  return new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Reveals `main`, and calls `show` with the content. */
async function openPage(show) {
  const notice = fill(byId("unopened"), "Opening\u2026");
  try {
    const content = await unpacked();
    notice.hidden = true;
    document.querySelector("main").hidden = false;
    show(content);
    performance.mark("opened");
  } catch (error) {
    fill(notice, `This page is damaged, or this browser is too old for it (${error.message}).`).hidden = false;
    document.querySelector("main").before(notice);
    throw error;
  }
}
