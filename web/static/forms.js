// Shows a sign-up form beside its settings, as they are typed.

const settings = /** @type {HTMLFormElement} */ (document.getElementById("settings"));
const preview = /** @type {HTMLIFrameElement} */ (document.getElementById("preview"));
const typingPause = 250;

let pending = new AbortController();

async function showPreview() {
  pending.abort();
  pending = new AbortController();
  try {
    const response = await fetch(preview.dataset.url ?? "", {
      method: "POST",
      body: new FormData(settings),
      headers: { "X-Requested-With": "fetch" },
      signal: pending.signal,
    });
    if (response.ok) preview.srcdoc = await response.text();
    preview.hidden = !response.ok;
  } catch {
    // A later preview has overtaken it, or the next one will try again.
  }
}

let timer = 0;
settings.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(showPreview, typingPause);
});
addEventListener("message", ({ source, data }) => {
  if (source === preview.contentWindow) preview.height = data.postlaneHeight;
});
showPreview();
