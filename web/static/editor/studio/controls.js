// The controls of the inspector. Each shows one setting and changes it.
import { make } from "../../dom.js";
import { labelled, select } from "../prompt.js";
import { t } from "../settings.js";
import { namedColors, resolve } from "./colors.js";
import { store } from "./store.js";

/**
 * A setting of the design. Its name tells its control from the inspector's others.
 * @template T
 * @typedef {{name: string, value: T, set: (value: T) => unknown}} Setting
 */

/**
 * setting returns a property of an object as a Setting. Its default is not stored.
 * @template {object} Owner
 * @template {keyof Owner & string} Key
 * @param {Owner} owner
 * @param {Key} key
 * @param {NonNullable<Owner[Key]>} byDefault
 * @param {string} [name]
 * @returns {Setting<NonNullable<Owner[Key]>>}
 */
export function setting(owner, key, byDefault, name = key) {
  return { name, value: owner[key] ?? byDefault, set: (value) => Object.assign(owner, { [key]: value === byDefault && value !== "" ? undefined : value }) };
}

/**
 * follow changes a setting with each input. The control stays as it is meanwhile.
 * @template T
 * @param {HTMLInputElement | HTMLTextAreaElement} control
 * @param {Setting<T>} setting
 * @param {(text: string) => T} read
 */
function follow(control, { name, set }, read) {
  control.dataset.setting = name;
  control.addEventListener("input", () => store.change(() => set(read(control.value)), { cause: "adjusted", key: `${store.selectedID} ${name}` }));
  return control;
}

/**
 * @param {string} name
 * @param {() => unknown} act
 * @param {Parameters<typeof make>[1]} attributes
 * @param {...import("../../dom.js").Child} children
 */
export function button(name, act, attributes, ...children) {
  const element = make("button", { type: "button", "data-setting": name, ...attributes }, ...children);
  element.addEventListener("click", act);
  return element;
}

/** @type {(label: string, ...controls: import("../../dom.js").Child[]) => HTMLElement} */
export const group = (label, ...controls) => make("fieldset", { class: "field" }, make("legend", {}, label), ...controls);

/** @type {(label: string, setting: Setting<string>, hint?: string) => HTMLElement} */
export const words = (label, setting, hint) => labelled(label, follow(make("input", { value: setting.value, maxlength: 150, dir: "auto" }), setting, String), hint);

/** @type {(label: string, setting: Setting<string>) => HTMLElement} */
export function address(label, setting) {
  const input = make("input", { value: setting.value, placeholder: "https://", inputmode: "url", spellcheck: "false", list: "link-fields" });
  return labelled(label, follow(input, setting, (text) => text.trim()));
}

/** @type {(label: string, setting: Setting<string>) => HTMLElement} */
export const code = (label, setting) => labelled(label, follow(make("textarea", { class: "mono", rows: 12, spellcheck: "false" }, setting.value), setting, String));

/** @type {(label: string, setting: Setting<number>, range: {min: number, max: number, step: number, unit: string}) => HTMLElement} */
export function slider(label, setting, { unit, ...range }) {
  const input = follow(make("input", { type: "range", ...range, value: setting.value }), setting, Number);
  const field = labelled(label, input);
  const shown = make("span", { class: "muted" }, `${setting.value}${unit}`);
  field.firstElementChild?.append(" ", shown);
  input.addEventListener("input", () => (shown.textContent = `${input.value}${unit}`));
  return field;
}

/** @type {(label: string, setting: Setting<boolean>) => HTMLElement} */
export function toggle(label, { name, value, set }) {
  const box = make("input", { type: "checkbox", checked: value, "data-setting": name });
  box.addEventListener("change", () => store.change(() => set(box.checked)));
  return make("label", { class: "choice" }, box, label);
}

/** @type {(label: string, setting: Setting<string>, choices: [string, string][]) => HTMLElement} */
export function menu(label, { name, value, set }, choices) {
  const element = select(choices, value);
  element.dataset.setting = name;
  element.addEventListener("change", () => store.change(() => set(element.value)));
  return labelled(label, element);
}

/**
 * choice shows a few values side by side.
 * @template T
 * @param {string} label
 * @param {Setting<T>} setting
 * @param {[value: T, label: string, picture?: Element][]} choices
 */
export function choice(label, { name, value, set }, choices) {
  const buttons = choices.map(([option, text, picture]) =>
    button(`${name}-${option}`, () => store.change(() => set(option)), { "aria-pressed": String(option === value), title: picture && text }, picture ?? text),
  );
  return group(label, make("div", { class: "segmented" }, ...buttons));
}

/** @type {(label: string, setting: Setting<string>, byDefault: string) => HTMLElement} */
export function color(label, setting, byDefault) {
  const names = ["", ...Object.keys(namedColors).filter((name) => namedColors[name] !== byDefault || name === setting.value)];
  const swatches = names.map((name) => {
    const attributes = { "aria-pressed": String(name === setting.value), title: t(`color_${name || "default"}`), style: `background:${resolve(name, byDefault)}` };
    return button(`${setting.name}-${name}`, () => store.change(() => setting.set(name)), attributes);
  });
  const custom = follow(make("input", { type: "color", value: resolve(setting.value, byDefault), title: t("color_custom"), "aria-label": t("color_custom"), class: !names.includes(setting.value) && "chosen" }), setting, String);
  custom.addEventListener("input", () => {
    custom.className = "chosen";
    for (const swatch of swatches) swatch.ariaPressed = "false";
  });
  return group(label, make("div", { class: "swatches" }, ...swatches, custom));
}

/**
 * columnsPicture draws a section's layout.
 * @param {string} layout
 */
export const columnsPicture = (layout) => make("span", { class: "columns-picture" }, ...layout.split("-").map((share) => make("i", { style: `flex:${share}` })));
