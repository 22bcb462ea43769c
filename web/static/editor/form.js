// The editor's form, and which of its languages is shown.
import { find, findAll } from "../dom.js";

export const form = find("#editor", HTMLFormElement);

/** @param {string} name */
export const input = (name) => find(`[name="${name}"]`, HTMLInputElement, form);

/** The index of the language that is shown. */
export const shownVariant = () => Number(find("[name=variant]:checked", HTMLInputElement, form).value);

/**
 * shownField names a control of the language that is shown.
 * @param {string} name
 */
export const shownField = (name) => (shownVariant() === 0 ? name : `${name}.${shownVariant()}`);

export const shownBody = () => find(`[name="${shownField("body")}"]`, HTMLTextAreaElement, form);

export const shownFormat = () => find(`[name="${shownField("format")}"]:checked`, HTMLInputElement, form).value;

/**
 * showVariant shows the controls of one language, and tells the form's listeners.
 * @param {number} index
 */
export function showVariant(index) {
  find(`[name=variant][value="${index}"]`, HTMLInputElement, form).checked = true;
  for (const part of findAll("[data-variant]", form)) part.hidden = part.dataset.variant !== String(index);
  form.dataset.format = shownFormat();
  form.dispatchEvent(new Event("variantshown"));
}
