// Saving, and keeping unsaved work from being lost. Only a draft saves itself:
// readers get a template, a system mail or a correction as soon as it is saved.
import { closest, find, make, say } from "../dom.js";
import { form, input } from "./form.js";
import { ask, latest, valuesOf } from "../request.js";

const state = find("#save-state", HTMLElement);
const conflict = find("#conflict", HTMLElement);

let edits = 0;
let savedEdits = "unsaved" in form.dataset ? -1 : 0;

// By this number the server knows a save that follows one whose answer was lost.
const countSave = () => (input("save_number").value = String(Number(input("save_number").value) + 1));

const autosave = latest(async () => {
  if (!("autosave" in form.dataset) || !conflict.hidden || edits === savedEdits) return;
  const saving = edits;
  countSave();
  /** @type {import("../request.js").Answer<{revision: number}>} */
  const answer = await ask(form.action, valuesOf(form));
  if (answer.value) {
    input("revision").value = String(answer.value.revision);
    savedEdits = saving;
    if (edits === savedEdits) say(state, state.dataset.saved, "good");
  } else if (answer.field === "revision") {
    conflict.hidden = false;
    conflict.scrollIntoView({ block: "nearest" });
    say(state, state.dataset.failed, "bad");
  } else {
    say(state, `${state.dataset.failed} ${answer.message}`, "bad");
    if (answer.status === 0 || answer.status >= 500) autosave.after(5000);
  }
});

export const saveNow = () => autosave.after(0);

export const saveHasFailed = () => state.dataset.tone === "bad";

export function noteEdit() {
  edits++;
  if (!conflict.hidden) return;
  say(state, state.dataset.pending);
  autosave.after(800);
}

addEventListener("beforeunload", (event) => {
  if (edits === savedEdits) return;
  event.preventDefault();
  saveNow();
});

// A page that the Back button restores holds a revision that may be out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A link that is followed just after typing waits for the save, and asks nothing.
document.addEventListener("click", async (event) => {
  const link = closest(event.target, "a[href]:not([target], [href^='#'])");
  if (!(link instanceof HTMLAnchorElement) || event.defaultPrevented || edits === savedEdits || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (conflict.contains(link)) savedEdits = edits;
  await autosave.settle(true);
  location.assign(link.href);
});

// The window hears of a submit last, once any question has been answered. It
// waits for a save under way, whose answer holds the next revision.
addEventListener("submit", async (event) => {
  const { target, submitter } = event;
  if (event.defaultPrevented || !(target instanceof HTMLFormElement) || target.method !== "post") return;
  event.preventDefault();
  await autosave.settle(target !== form);
  if (target === form) savedEdits = edits;
  countSave();
  if (submitter instanceof HTMLButtonElement && submitter.name) target.append(make("input", { type: "hidden", name: submitter.name, value: submitter.value }));
  target.submit();
});
