// Labelled controls, and a dialog that asks for a few values.
import { make } from "../dom.js";
import { t } from "./settings.js";

let controls = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function labelled(label, control, hint) {
  control.id = `control-${++controls}`;
  return make("div", { class: "field" }, make("label", { for: control.id }, label), control, hint && make("p", { class: "hint" }, hint));
}

/**
 * @param {[string, string][]} choices Each a value and its label.
 * @param {string} [chosen]
 */
export const select = (choices, chosen) => make("select", {}, ...choices.map(([value, label]) => new Option(label, value, false, value === chosen)));

/**
 * @typedef {object} Prompt
 * @property {string} title
 * @property {HTMLElement[]} fields
 * @property {string} action The label of the button that accepts.
 * @property {() => void | Promise<string | undefined>} accept It may return a reason to stay open.
 * @property {(() => void) | false} [remove] Adds a button that removes what is being edited.
 */

/** @param {Prompt} prompt */
export function prompt({ title, fields, action, accept, remove }) {
  const fault = make("p", { class: "notice bad", role: "alert", hidden: true });
  const cancelButton = make("button", { type: "button" }, t("cancel"));
  const removeButton = remove && make("button", { type: "button", class: "danger" }, t("remove"));
  const buttons = make("div", { class: "row" }, removeButton, cancelButton, make("button", { class: "primary" }, action));
  const form = make("form", { method: "dialog", autocomplete: "off" }, make("h2", {}, title), fault, ...fields, buttons);
  const dialog = make("dialog", { class: "prompt", "aria-label": title }, form);

  cancelButton.addEventListener("click", () => dialog.close());
  if (removeButton) removeButton.addEventListener("click", () => (dialog.close(), remove()));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    dialog.close(); // The page behind an open dialog cannot be edited.
    const reason = await accept();
    if (!reason) return;
    fault.textContent = reason;
    fault.hidden = false;
    dialog.showModal();
  });
  document.querySelector("dialog.prompt")?.remove();
  document.body.append(dialog);
  dialog.showModal();
}
