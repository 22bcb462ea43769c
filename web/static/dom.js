// Small helpers for finding and making elements.

/**
 * find returns the element that a page is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page has no ${selector}`);
  return element;
}

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export const findAll = (selector, root = document) => [...root.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);

/**
 * closest returns the nearest element that matches, at or around a node.
 * @param {EventTarget | null | undefined} node
 * @param {string} selector
 */
export function closest(node, selector) {
  const element = node instanceof Element ? node : node instanceof Node ? node.parentElement : null;
  const found = element?.closest(selector);
  return found instanceof HTMLElement ? found : null;
}

/** What scripts have to say, in the member's language. Only the admin has it. */
export const texts = () => find("#confirm", HTMLElement).dataset;

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * make returns a new element. An attribute that is false or undefined is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined>} [attributes]
 * @param {...Child} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} name A symbol of icons.svg. */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", new URL(`icons.svg#${name}`, import.meta.url).href);
  return svg;
}

/**
 * parseHTML runs and loads nothing.
 * @param {string} html
 */
export const parseHTML = (html) => new DOMParser().parseFromString(html, "text/html");

/** @param {string} text */
export const escapeHTML = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");

/**
 * say shows a line of news.
 * @param {HTMLElement} element
 * @param {string | undefined} text
 * @param {"" | "good" | "bad"} [tone]
 */
export function say(element, text, tone = "") {
  element.textContent = text ?? "";
  element.dataset.tone = tone;
}

/**
 * roveFocus makes a toolbar one stop for Tab. The arrow keys move within it.
 * @param {HTMLElement} toolbar
 * @param {HTMLElement} entry The button that Tab reaches.
 */
export function roveFocus(toolbar, entry) {
  const buttons = findAll(":scope > button", toolbar);
  for (const button of buttons) button.tabIndex = button === entry ? 0 : -1;
  toolbar.addEventListener("keydown", (event) => {
    const usable = buttons.filter((button) => button.checkVisibility());
    const at = usable.findIndex((button) => button === event.target);
    if (at < 0 || (event.key !== "ArrowLeft" && event.key !== "ArrowRight")) return;
    event.preventDefault();
    usable.at((at + (event.key === "ArrowLeft" ? -1 : 1)) % usable.length)?.focus();
  });
}
