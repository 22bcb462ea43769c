// data-live="seconds", on an element with an id: fetch the page again (or
// data-live-url) and swap the element, until it comes back without the attribute.
import { findAll, make, parseHTML, texts } from "./dom.js";
import { askHTML } from "./request.js";

/** @type {WeakMap<HTMLElement, number>} When each element is to be fetched. */
const dueAt = new WeakMap();

/**
 * Swapping would take away what the user is reading closely or working in.
 * @param {HTMLElement} element
 */
function inUse(element) {
  const selection = getSelection();
  return (
    document.querySelector("dialog[open]") ||
    element.querySelector(":is(input, select, textarea):focus, :active") ||
    (selection && !selection.isCollapsed && element.contains(selection.anchorNode))
  );
}

/**
 * @param {string} id
 * @param {Document} page
 */
function swap(id, page) {
  const [element, fresh] = [document.getElementById(id), page.getElementById(id)];
  if (!element || !fresh || inUse(element)) return;
  const freshDetails = fresh.querySelectorAll("details");
  element.querySelectorAll("details").forEach((details, i) => {
    const twin = details.id ? page.getElementById(details.id) : freshDetails[i];
    twin?.toggleAttribute("open", details.open);
  });
  if (fresh.isEqualNode(element)) return;
  const controls = "a, button, summary";
  const focused = findAll(controls, element).findIndex((control) => control === document.activeElement);
  element.replaceWith(fresh);
  findAll(controls, fresh)[focused]?.focus({ preventScroll: true });
}

// A page that cannot update says so, in place of what may no longer be true.
const staleNotice = make("p", { id: "stale", class: "notice bad", role: "status" });

/** @param {string | undefined} reason */
function showStale(reason) {
  document.body.classList.toggle("stale", Boolean(reason));
  if (!reason) return staleNotice.remove();
  const text = `${texts().stale} ${reason}`;
  if (staleNotice.textContent !== text) staleNotice.textContent = text;
  if (!staleNotice.isConnected) document.getElementById("banner")?.before(staleNotice);
}

async function refresh() {
  /** @type {Record<string, import("./request.js").Answer<string>>} */
  const answers = {};
  for (const element of document.hidden ? [] : findAll("[data-live]")) {
    const due = dueAt.get(element) ?? Date.now() + 1000 * (Number(element.dataset.live) || 2);
    dueAt.set(element, due);
    if (Date.now() < due) continue;
    dueAt.delete(element);
    const url = element.dataset.liveUrl ?? location.href;
    const { value: html, message } = (answers[url] ??= await askHTML(url));
    showStale(message);
    if (message) continue;
    const page = parseHTML(html ?? "");
    swap(element.id, page);
    swap("banner", page); // Whoever watches a page's progress should also learn that sending has stopped.
  }
  setTimeout(refresh, 250);
}
refresh();
