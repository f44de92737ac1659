// Buttons that copy text.

const CONFIRMATION_MS = 2000;

/** A page that is served without TLS has no `navigator.clipboard`. */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const supply = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", supply);
    const isCopied = document.execCommand("copy");
    removeEventListener("copy", supply);
    return isCopied;
  }
}

function copies(button, text) {
  const label = button.textContent;
  button.ariaLive = "polite";
  button.onclick = async () => {
    button.style.minWidth = `${button.offsetWidth}px`;
    fill(button, (await copyText(text())) ? "Copied" : "The browser refused to copy");
    setTimeout(() => fill(button, label), CONFIRMATION_MS);
  };
  return button;
}
