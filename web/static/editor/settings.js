// What the server tells the editor: its texts, the fields and the brand.
import { form } from "./form.js";

/**
 * @typedef {object} Settings
 * @property {Record<string, string>} texts
 * @property {{name: string, label: string}[]} fields
 * @property {{name: string, address: string, color: string, background: string, logoURL: string, logoWidth: number}} brand
 * @property {Record<string, string>} networks The name of each.
 * @property {string[]} rightToLeft Languages.
 * @property {(string[] | null)[]} footerLinks For each language of the document.
 * @property {string} designsURL
 */

/** @type {Settings} */
export const settings = JSON.parse(form.dataset.settings ?? "");

/**
 * t returns a text of the catalog's area "studio", in the member's language.
 * @param {string} id
 * @param {Record<string, string | number>} [values] For its placeholders.
 */
export function t(id, values = {}) {
  const text = settings.texts[id];
  if (text === undefined) throw new Error(`The catalog has no studio.${id}`);
  return text.replace(/\{\{\.(\w+)\}\}/g, (_, name) => String(values[name]));
}

/** @param {string} name */
export const fieldLabel = (name) => settings.fields.find((field) => field.name === name)?.label ?? name;

/**
 * fieldChoices offers the fields that make sense in a text, and the one in use.
 * @param {string} [inUse]
 * @returns {[string, string][]}
 */
export function fieldChoices(inUse) {
  const names = settings.fields.map((field) => field.name).filter((name) => !name.endsWith("_url"));
  return [...new Set(inUse ? [...names, inUse] : names)].map((name) => [name, fieldLabel(name)]);
}
