// Behaviour that any page asks for with a data attribute. Every page also
// works without it.
import { closest, find, findAll, texts } from "./dom.js";

/**
 * showDialog shows a text, and resolves to whether the user accepts. With no
 * label for accepting, it only tells.
 * @param {string} text
 * @param {string | undefined} label
 * @returns {Promise<boolean>}
 */
function showDialog(text, label, isDangerous = false) {
  const dialog = find("#confirm", HTMLDialogElement);
  const accept = find("[value=yes]", HTMLElement, dialog);
  find("p", HTMLElement, dialog).textContent = text;
  accept.textContent = label ?? "";
  accept.hidden = !label;
  accept.classList.toggle("danger", isDangerous);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    // The event comes a moment after the closing, so it may be the previous question's.
    dialog.onclose = () => dialog.open || resolve(dialog.returnValue === "yes");
  });
}

/**
 * data-confirm, on a form or its submit button: ask before submitting.
 * @type {(question: string, button: HTMLElement | null) => Promise<boolean>}
 */
const confirms = (question, button) => showDialog(question, button?.textContent?.trim() || texts().accept, Boolean(button?.matches(".danger")));

/**
 * data-check-first, on a form that holds long work and posts to its own page:
 * submit only if that page still opens. After a sign-out, a deletion or an
 * outage, the answer would take the place of the only copy of what was typed.
 * @param {HTMLFormElement} form
 */
async function canArrive(form) {
  let obstacle;
  try {
    const response = await fetch(form.action, { headers: { Accept: "application/json" } });
    if (response.ok) return true;
    obstacle = (await response.json()).message;
  } catch {
    obstacle = texts().unreachable;
  }
  return showDialog(`${texts().unsent} ${obstacle}`, undefined);
}

// data-guard, on a form: ask before leaving what was typed in it unsaved.
let unsaved = Boolean(document.querySelector("[data-guard] :is([aria-invalid=true], [data-unsaved])"));
document.addEventListener("input", ({ target }) => (unsaved ||= Boolean(/** @type {HTMLInputElement} */ (target).form?.matches("[data-guard]"))));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

// Long enough to absorb a double click, short enough that a form whose answer
// is a download can be used again.
const busyMilliseconds = 2000;

/**
 * data-slow, on a form: show that it works, and hold it until the answer comes.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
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

/** @type {HTMLFormElement | null} The form that has passed its question and its check. */
let clearedForm = null;

document.addEventListener("submit", async (event) => {
  const [form, button] = [/** @type {HTMLFormElement} */ (event.target), /** @type {HTMLButtonElement | null} */ (event.submitter)];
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
  const button = closest(event.target, "[data-copy]");
  if (!button?.parentElement) return;
  const code = find("code", HTMLElement, button.parentElement);
  getSelection()?.selectAllChildren(code);
  // Plain http pages have no clipboard; the text is then left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(code.textContent);
  const label = find("span", HTMLElement, button);
  const idle = (label.dataset.idle ??= label.textContent);
  label.textContent = button.dataset.copy ?? "";
  setTimeout(() => (label.textContent = idle), 1500);
});

/**
 * data-autosubmit, on a control: submit its form on change. The control has the
 * focus again on the next page, or each arrow key would lose the user's place.
 * @param {HTMLInputElement | HTMLSelectElement} control
 */
function autosubmit(control) {
  const value = control.type === "checkbox" ? `[value="${CSS.escape(control.value)}"]` : "";
  if (control.matches("select, [type=checkbox]")) sessionStorage.refocus = `[data-autosubmit][name="${control.name}"]${value}`;
  control.form?.requestSubmit();
}

if (document.querySelector("[data-autosubmit]") && sessionStorage.refocus) {
  findAll(sessionStorage.refocus)[0]?.focus();
  sessionStorage.removeItem("refocus");
}

/** @param {string} selector */
const inputs = (selector) => findAll(selector).filter((element) => element instanceof HTMLInputElement);

// data-check-all="name", on a checkbox: tick every checkbox of that name.
// data-max-bytes, on a file input: refuse a larger file here, because a browser
// whose upload is cut short may not show the server's answer.
document.addEventListener("change", (event) => {
  const target = /** @type {HTMLInputElement} */ (event.target);
  const { maxBytes, tooLarge = "", checkAll } = target.dataset;
  if (maxBytes) {
    const isTooLarge = [...(target.files ?? [])].some((file) => file.size > Number(maxBytes));
    target.setCustomValidity(isTooLarge ? tooLarge : "");
    target.reportValidity();
    // Browsers offer no way to take a file out again, so it would block its form for good.
    if (isTooLarge) target.value = "";
    target.addEventListener("blur", () => target.setCustomValidity(""), { once: true });
  }
  if (target.matches("[data-autosubmit]")) autosubmit(target);
  if (checkAll) for (const box of inputs(`[name="${checkAll}"]`)) box.checked = target.checked;
});

// data-reload="url", in the answer to a form: the page takes that address. A reload
// would otherwise post again, and repeat a refused action or replace a new secret.
for (const answer of findAll("[data-reload]")) history.replaceState(null, "", answer.dataset.reload);

// data-time-zone, on an empty input: fill in the browser's.
for (const input of inputs("[data-time-zone]")) input.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;

// data-time-zones, on a datalist: offer every zone that the browser knows.
for (const list of findAll("[data-time-zones]")) {
  list.append(...[...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => new Option("", zone)));
}

// data-tomorrow, on an empty input of a date and time: fill in tomorrow morning.
// Swedish writes dates as the input wants them.
for (const input of inputs("[data-tomorrow]")) input.value ||= `${new Date(Date.now() + 24 * 3600 * 1000).toLocaleDateString("sv")}T09:00`;

findAll("[aria-invalid=true]")[0]?.focus();
