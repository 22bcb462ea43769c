// The toolbar of Markdown, HTML and plain text: formatting, merge fields and images.
import { closest, escapeHTML, find, roveFocus } from "../dom.js";
import { form, shownBody, shownField, shownFormat } from "./form.js";
import { chooseImage, pastedImages, uploadImages } from "./library.js";

/** @typedef {{before: string, after: string, block?: boolean}} Pair */
/** @typedef {HTMLTextAreaElement | HTMLInputElement} TextField */

const toolbar = find("#toolbar", HTMLElement);

// What each tool puts around the selection, or before each of its lines.
const address = "https://";
/** @type {Record<string, Record<string, Pair | {prefix: string}> | undefined>} */
const syntax = {
  markdown: {
    bold: { before: "**", after: "**" },
    italic: { before: "*", after: "*" },
    heading: { prefix: "## " },
    bullets: { prefix: "- " },
    numbers: { prefix: "1. " },
    quote: { prefix: "> " },
    link: { before: "[", after: `](${address})` },
    button: { before: "[", after: `](${address} "button")`, block: true },
    rule: { before: "---", after: "", block: true },
  },
  html: {
    bold: { before: "<strong>", after: "</strong>" },
    italic: { before: "<em>", after: "</em>" },
    heading: { before: "<h2>", after: "</h2>", block: true },
    bullets: { before: "<ul>\n  <li>", after: "</li>\n</ul>", block: true },
    numbers: { before: "<ol>\n  <li>", after: "</li>\n</ol>", block: true },
    quote: { before: "<blockquote>", after: "</blockquote>", block: true },
    link: { before: `<a href="${address}">`, after: "</a>" },
    button: { before: `<p><a class="button" href="${address}">`, after: "</a></p>", block: true },
    rule: { before: "<hr>", after: "", block: true },
  },
};

/**
 * type replaces a range as typing would. No newer call keeps the undo history.
 * @param {TextField} field
 * @param {number | null} start
 * @param {number | null} end
 * @param {string} text
 */
function type(field, start, end, text) {
  field.focus();
  field.setSelectionRange(start, end);
  document.execCommand("insertText", false, text);
}

/**
 * @param {HTMLTextAreaElement} field
 * @param {string} prefix
 */
function prefixLines(field, prefix) {
  const start = field.value.slice(0, field.selectionStart).lastIndexOf("\n") + 1;
  const lines = field.value.slice(start, Math.max(field.selectionEnd, start + prefix.length));
  const undo = lines.startsWith(prefix);
  const end = undo ? start + lines.length : field.selectionEnd;
  const change = (/** @type {string} */ line) => (undo ? (line.startsWith(prefix) ? line.slice(prefix.length) : line) : prefix + line);
  type(field, start, end, field.value.slice(start, end).split("\n").map(change).join("\n"));
}

/**
 * @param {HTMLTextAreaElement} field
 * @param {Pair} pair
 * @param {string} sample What stands between the two if nothing is selected.
 */
function surround(field, { before, after, block }, sample) {
  const { value, selectionStart: start } = field;
  // A double click also selects the space after a word, which would break the emphasis.
  const selected = value.slice(start, field.selectionEnd).trimEnd();
  const end = start + selected.length;
  if (!block && selected && before === after && value.slice(0, start).endsWith(before) && value.startsWith(after, end)) {
    type(field, start - before.length, end + after.length, selected);
    field.setSelectionRange(start - before.length, end - before.length);
    return;
  }
  const blankLine = (newlines = "") => (block ? "\n\n".slice(newlines.length) : "");
  const lead = start === 0 ? "" : blankLine(value.slice(0, start).slice(-2).match(/\n*$/)?.[0]);
  const inner = selected || sample;
  const text = lead + before + inner + after;
  type(field, start, end, text + blankLine(value.slice(end, end + 2).match(/^\n*/)?.[0]));
  // Select what remains to be written: the address of a link, else the sample text.
  const innerStart = start + lead.length + before.length;
  const addressStart = start + text.lastIndexOf(address);
  if (selected && (before + after).match(/https:\/\/[") ]/)) field.setSelectionRange(addressStart, addressStart + address.length);
  else field.setSelectionRange(innerStart, innerStart + inner.length);
}

// The cursor waits where the alternative text goes. A sample text there would
// reach readers, and hide from the review that none was written.
/** @param {{url: string}} image */
function insertImage({ url }) {
  const field = shownBody();
  for (const { 0: image, index } of field.value.matchAll(/!\[[^\]]*\]\([^)]*\)|<img\b[^>]*>/gi)) {
    const end = index + image.length;
    if (index < field.selectionStart && field.selectionStart < end) field.setSelectionRange(end, end);
  }
  const [before, after] = shownFormat() === "html" ? [`<img src="${escapeHTML(url)}" style="max-width:100%" alt="`, '">'] : ["![", `](${url})`];
  surround(field, { before, after, block: true }, "");
}

/** @param {HTMLElement | null} button */
function useTool(button) {
  const name = button?.dataset.tool ?? "";
  const tool = syntax[shownFormat()]?.[name];
  if (name === "image") chooseImage(insertImage);
  else if (tool && "prefix" in tool) prefixLines(shownBody(), tool.prefix);
  else if (tool) surround(shownBody(), tool, button?.dataset.sample ?? "");
}

toolbar.addEventListener("click", ({ target }) => useTool(closest(target, "[data-tool]")));
roveFocus(toolbar, find("[popovertarget]", HTMLElement, toolbar)); // Every format has that button.

form.addEventListener("keydown", (event) => {
  const tool = { b: "bold", i: "italic", k: "link" }[event.key];
  if (!tool || !(event.ctrlKey || event.metaKey) || event.target !== shownBody()) return;
  event.preventDefault();
  useTool(find(`[data-tool=${tool}]`, HTMLElement, toolbar));
});

// A merge field goes where the cursor was last: subject, preheader or body.
/** @type {TextField | undefined} */
let lastText;
form.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLInputElement ? closest(target, ".subject-lines") : target === shownBody()) lastText = /** @type {TextField} */ (target);
});

const fieldMenu = find("#merge-fields", HTMLElement);
fieldMenu.addEventListener("click", ({ target }) => {
  const tag = closest(target, "[data-insert]")?.dataset.insert;
  if (!tag) return;
  fieldMenu.hidePopover();
  const field = lastText?.checkVisibility() ? lastText : shownBody();
  type(field, field.selectionStart, field.selectionEnd, tag);
});

form.addEventListener("paste", (event) => {
  const [body, clipboard] = [shownBody(), event.clipboardData];
  if (event.target !== body || !clipboard) return;
  // Markdown would show the indented lines of a pasted design as code.
  const replacesAll = body.selectionEnd - body.selectionStart >= body.value.trim().length;
  if (replacesAll && /^\s*<(!|\?xml|[a-z][a-z\d]*[\s>])[^]*>\s*$/i.test(clipboard.getData("text/plain"))) {
    find(`[name="${shownField("format")}"][value=html]`, HTMLInputElement).checked = true;
  }
  const files = pastedImages(clipboard);
  if (files.length === 0 || !syntax[shownFormat()]) return;
  event.preventDefault();
  uploadImages(files, insertImage);
});

// The whole page takes the drop: the browser would open a file that misses the body.
for (const kind of /** @type {const} */ (["dragover", "drop"])) {
  document.addEventListener(kind, (event) => {
    if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files") || closest(event.target, "[type=file]")) return;
    event.preventDefault();
    if (!syntax[shownFormat()]) event.dataTransfer.dropEffect = "none";
    else if (kind === "drop") uploadImages([...event.dataTransfer.files], insertImage);
  });
}
