// Typing and pasting in the texts of the canvas.
import { closest, escapeHTML, parseHTML } from "../../dom.js";
import { canvas } from "./canvas.js";
import { locate } from "./model.js";
import { clean, show } from "./richtext.js";
import { store } from "./store.js";

/** @param {EventTarget | null | undefined} node */
export const textAround = (node) => closest(node, ".sheet [data-key]");

/** @param {HTMLElement} text */
export const isRich = (text) => text.getAttribute("aria-multiline") === "true";

/**
 * startTyping puts the cursor at the end of a text.
 * @param {Element | null | undefined} text
 */
export function startTyping(text) {
  if (!(text instanceof HTMLElement)) return;
  text.focus();
  const last = [...text.querySelectorAll("p, li")].at(-1) ?? text;
  getSelection()?.collapse(last, text.matches(".blank") ? 0 : last.childNodes.length);
}

/**
 * keepText stores what a text of the canvas now shows.
 * @param {HTMLElement} text
 * @param {boolean} [isTyping] Whether it may share a step of the history with what was just typed.
 */
export function keepText(text, isTyping = false) {
  const [id, key] = [closest(text, ".block")?.dataset.id, text.dataset.key ?? ""];
  const html = clean(text, { rich: isRich(text) });
  text.classList.toggle("blank", !html && !text.querySelector("li"));
  store.change((design) => Object.assign(locate(design, id)?.item ?? {}, { [key]: html }), { cause: "typed", key: isTyping ? `${id} ${key}` : "" });
}

// This private character marks the cursor's place while a text is cleaned.
const cursor = "\uE000";

/**
 * insert puts clean HTML in the place of a range, with the cursor after it.
 * @param {HTMLElement} text
 * @param {Range} range
 * @param {string} html
 */
export function insert(text, range, html) {
  const inserted = parseHTML(html).body;
  // A lone paragraph joins the one that it is put in.
  const content = inserted.childNodes.length === 1 && inserted.firstElementChild?.localName === "p" ? inserted.firstElementChild : inserted;
  ([...content.querySelectorAll("p, li")].at(-1) ?? content).append(cursor);
  range.deleteContents();
  const fragment = new DocumentFragment();
  fragment.append(...content.childNodes);
  range.insertNode(fragment);
  show(text, clean(text, { rich: isRich(text) }), isRich(text));

  text.focus();
  const nodes = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode()) {
    const node = /** @type {Text} */ (nodes.currentNode);
    const at = node.data.indexOf(cursor);
    if (at < 0) continue;
    node.deleteData(at, 1);
    getSelection()?.collapse(node, at);
  }
  keepText(text);
}

canvas.addEventListener("input", ({ target }) => {
  const text = textAround(target);
  if (text) keepText(text, true);
});

canvas.addEventListener("paste", (event) => {
  const [text, clipboard, selection] = [textAround(event.target), event.clipboardData, getSelection()];
  if (!text || !clipboard || !selection?.rangeCount || event.defaultPrevented) return;
  event.preventDefault();
  const lines = () => clipboard.getData("text/plain").split("\n");
  const pasted = clipboard.getData("text/html") || lines().map((line) => `<p>${escapeHTML(line)}</p>`).join("");
  insert(text, selection.getRangeAt(0), clean(parseHTML(pasted).body, { rich: isRich(text), pasted: true }));
});

// The browser would draw what the mail cannot have, such as underlining or dropped markup.
canvas.addEventListener("beforeinput", (event) => {
  if (/^(format(?!Bold|Italic)|insertFromDrop|deleteByDrag)/.test(event.inputType)) event.preventDefault();
});

document.execCommand("defaultParagraphSeparator", false, "p");
