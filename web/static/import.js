// Keeps an import's preview in step with its controls. Each change is posted,
// and the page comes back from the server with its new outcome.
import { find, parseHTML } from "./dom.js";
import { valuesOf } from "./request.js";

const form = find("#preview", HTMLFormElement);

/**
 * Makes a node like the server's, and leaves in place all that it can: the focus,
 * an open list and a click that has begun would not survive a replacement.
 * @param {ChildNode} old
 * @param {ChildNode} fresh
 */
function patch(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element) || old.tagName !== fresh.tagName) {
    if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value !== null) old.setAttribute(name, value);
    else if (name !== "open") old.removeAttribute(name);
  }
  const chosen = fresh instanceof HTMLSelectElement ? fresh.value : "";
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((child, i) => (olds[i] ? patch(olds[i], child) : old.append(child)));
  for (const surplus of olds.slice(freshes.length)) surplus.remove();
  // What the user has set outlasts a change of attributes.
  if (old instanceof HTMLSelectElement && old.value !== chosen) old.value = chosen;
  if (old instanceof HTMLInputElement && fresh instanceof HTMLInputElement) {
    old.checked = fresh.checked;
    if (old.value !== fresh.value) old.value = fresh.value;
  }
}

let edits = 0;
let turn = Promise.resolve();

/**
 * Fetches the preview, one request at a time, so that the last state is stored last.
 * @param {"GET" | "POST"} method
 */
function refresh(method) {
  const edit = edits;
  const exchange = async () => {
    if (edit !== edits) return;
    const response = await fetch(form.action, { method, body: method === "POST" ? valuesOf(form) : null });
    const fresh = parseHTML(await response.text()).getElementById("preview");
    if (edit !== edits) return; // The user has gone on since.
    if (!fresh) return location.reload(); // It was started or discarded elsewhere, or the session has ended.
    patch(form, fresh);
    follow();
  };
  // If the server is away, the outcome stays dimmed until it answers.
  turn = turn.then(exchange).catch(() => void setTimeout(() => edit === edits && refresh(method), 2000));
}

// A large file is read in the background.
function follow() {
  const edit = edits;
  if ("reading" in form.dataset) setTimeout(() => edit === edits && refresh("GET"), 700);
}

for (const event of ["input", "submit"]) form.addEventListener(event, () => edits++);
form.addEventListener("change", () => {
  edits++;
  document.getElementById("outcome")?.setAttribute("aria-busy", "true");
  refresh("POST");
});
follow();
