// Behaviour that any page asks for with a data attribute. Every page also
// works without it.

// ask shows a text in the page's dialog, and resolves to whether the user
// accepts. With no label for accepting, it only tells.
function ask(text, label, isDangerous = false) {
  const dialog = document.getElementById("confirm");
  const accept = dialog.querySelector("[value=yes]");
  dialog.querySelector("p").textContent = text;
  accept.textContent = label;
  accept.hidden = !label;
  accept.classList.toggle("danger", isDangerous);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    // The event comes a moment after the closing, so it may be the previous question's.
    dialog.onclose = () => dialog.open || resolve(dialog.returnValue === "yes");
  });
}

const texts = document.getElementById("confirm")?.dataset; // Only the admin has the dialog.

// data-confirm, on a form or its submit button: ask before submitting.
const confirms = (question, button) => ask(question, button?.textContent.trim() || texts.accept, Boolean(button?.matches(".danger")));

// data-check-first, on a form that holds long work and posts to its own page:
// submit only if that page still opens. After a sign-out, a deletion or an
// outage, the answer would take the place of the only copy of what was typed.
async function canArrive(form) {
  let obstacle;
  try {
    const response = await fetch(form.action, { headers: { Accept: "application/json" } });
    if (response.ok) return true;
    obstacle = (await response.json()).message;
  } catch {
    obstacle = texts.unreachable;
  }
  return ask(`${texts.unsent} ${obstacle}`, "");
}

// data-guard, on a form: ask before leaving what was typed in it unsaved.
let unsaved = Boolean(document.querySelector("[data-guard] :is([aria-invalid=true], [data-unsaved])"));
document.addEventListener("input", ({ target }) => (unsaved ||= Boolean(target.form?.matches("[data-guard]"))));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

// Long enough to absorb a double click, short enough that a form whose answer
// is a download can be used again.
const busyMilliseconds = 2000;

// data-slow, on a form: show that it works, and hold it until the answer comes.
function hold(form, button) {
  form.ariaBusy = "true";
  const release = () => {
    form.ariaBusy = null;
    button?.classList.remove("working");
  };
  if ("slow" in form.dataset) {
    button?.classList.add("working");
    addEventListener("pageshow", release, { once: true }); // The Back button may bring this page back as it is.
  } else {
    setTimeout(release, busyMilliseconds);
  }
}

let clearedForm;

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  const leavesPage = form.getAttribute("method") === "post" && !form.getAttribute("target") && !button?.formTarget;
  if (event.defaultPrevented || !leavesPage) return;

  const question = button?.dataset.confirm ?? form.dataset.confirm;
  const checksFirst = "checkFirst" in form.dataset;
  if (form.ariaBusy) {
    event.preventDefault();
  } else if (form !== clearedForm && (question || checksFirst)) {
    event.preventDefault();
    if (question && !(await confirms(question, button))) return;
    if (checksFirst && !(await canArrive(form))) return;
    clearedForm = form;
    form.requestSubmit(button);
    clearedForm = null;
  } else {
    unsaved = false;
    hold(form, button);
  }
});

// data-copy, on a button: copy the code beside it.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const code = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(code);
  // Plain http pages have no clipboard; the text is then left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(code.textContent);
  const label = button.querySelector("span");
  label.dataset.idle ??= label.textContent;
  label.textContent = button.dataset.copy;
  setTimeout(() => (label.textContent = label.dataset.idle), 1500);
});

// data-autosubmit, on a control: submit its form on change. The control has the
// focus again on the next page, or each arrow key would lose the user's place.
function autosubmit(control) {
  const value = control.type === "checkbox" ? `[value="${CSS.escape(control.value)}"]` : "";
  if (control.matches("select, [type=checkbox]")) sessionStorage.refocus = `[data-autosubmit][name="${control.name}"]${value}`;
  control.form.requestSubmit();
}

if (document.querySelector("[data-autosubmit]") && sessionStorage.refocus) {
  document.querySelector(sessionStorage.refocus)?.focus();
  sessionStorage.removeItem("refocus");
}

// data-check-all="name", on a checkbox: tick every checkbox of that name.
// data-max-bytes, on a file input: refuse a larger file here, because a browser
// whose upload is cut short may not show the server's answer.
document.addEventListener("change", ({ target }) => {
  if (target.dataset.maxBytes) {
    const tooLarge = [...target.files].some((file) => file.size > Number(target.dataset.maxBytes));
    target.setCustomValidity(tooLarge ? target.dataset.tooLarge : "");
    target.reportValidity();
    // Browsers offer no way to take a file out again, so it would block its form for good.
    if (tooLarge) target.value = "";
    target.addEventListener("blur", () => target.setCustomValidity(""), { once: true });
  }
  if (target.matches("[data-autosubmit]")) autosubmit(target);
  if (target.dataset.checkAll) {
    for (const box of document.getElementsByName(target.dataset.checkAll)) box.checked = target.checked;
  }
});

// data-live="seconds", on an element with an id: fetch the page again (or
// data-live-url) and swap the element, until it comes back without the attribute.
const liveDue = new WeakMap();

// Swapping would take away what the user is reading closely or working in.
function inUse(element) {
  const selection = getSelection();
  return (
    document.querySelector("dialog[open]") ||
    element.querySelector(":is(input, select, textarea):focus, :active") ||
    (!selection.isCollapsed && element.contains(selection.anchorNode))
  );
}

function swap(element, fresh) {
  if (!fresh || inUse(element)) return;
  const freshDetails = fresh.querySelectorAll("details");
  element.querySelectorAll("details").forEach((details, i) => freshDetails[i]?.toggleAttribute("open", details.open));
  if (fresh.isEqualNode(element)) return;
  const controls = "a, button, summary";
  const focused = [...element.querySelectorAll(controls)].indexOf(document.activeElement);
  element.replaceWith(fresh);
  fresh.querySelectorAll(controls)[focused]?.focus({ preventScroll: true });
}

// fetchPage gives the page, or else why it cannot be had.
async function fetchPage(url) {
  try {
    const response = await fetch(url, { headers: { "X-Requested-With": "fetch" } });
    if (response.ok) return new DOMParser().parseFromString(await response.text(), "text/html");
    return response.status === 403 ? texts.signedOut : texts.unreachable;
  } catch {
    return texts.unreachable;
  }
}

// A page that cannot update says so, in place of what may no longer be true.
const staleNotice = Object.assign(document.createElement("p"), { id: "stale", className: "notice bad", role: "status" });

function showStale(reason) {
  document.body.classList.toggle("stale", Boolean(reason));
  if (!reason) return staleNotice.remove();
  const text = `${texts.stale} ${reason}`;
  if (staleNotice.textContent !== text) staleNotice.textContent = text;
  if (!staleNotice.isConnected) document.getElementById("banner")?.before(staleNotice);
}

async function refreshLive() {
  const pages = new Map();
  for (const element of document.hidden ? [] : document.querySelectorAll("[data-live]")) {
    if (!liveDue.has(element)) liveDue.set(element, Date.now() + 1000 * (Number(element.dataset.live) || 2));
    if (Date.now() < liveDue.get(element)) continue;
    liveDue.delete(element);
    const url = element.dataset.liveUrl ?? location.href;
    if (!pages.has(url)) pages.set(url, await fetchPage(url));
    const page = pages.get(url);
    showStale(page instanceof Document ? "" : page);
    if (!(page instanceof Document)) continue;
    swap(element, page.getElementById(element.id));
    // Whoever watches a page's progress should also learn that sending has stopped.
    swap(document.getElementById("banner"), page.getElementById("banner"));
  }
  setTimeout(refreshLive, 250);
}
refreshLive();

// data-shown-once="url", on a new secret: a reload goes to that URL. Posting
// the form again would make another secret, or replace the one just copied.
const secret = document.querySelector("[data-shown-once]");
if (secret) history.replaceState(null, "", secret.dataset.shownOnce);

// data-time-zone, on a hidden input: tell the server where the browser is.
for (const input of document.querySelectorAll("[data-time-zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// data-time-zones, on a datalist: offer every zone that the browser knows.
for (const list of document.querySelectorAll("[data-time-zones]")) {
  list.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option("", zone)));
}

document.querySelector("[aria-invalid=true]")?.focus();
