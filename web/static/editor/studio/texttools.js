// The tools for text: bold, italic, links, lists and fields.
import { closest, escapeHTML, find, findAll, make } from "../../dom.js";
import { labelled, prompt, select } from "../prompt.js";
import { fieldChoices, t } from "../settings.js";
import { canvas } from "./canvas.js";
import { insert, isRich, keepText, textAround } from "./typing.js";

const bar = find("#studio .bar", HTMLElement);

// Where the cursor was last. It is lost while the toolbar or a dialog has the focus.
/** @type {{text: HTMLElement, range: Range} | undefined} */
let cursor;
/** @type {HTMLInputElement | undefined} The subject or the preheader, which take fields too. */
let line;

/** @type {Record<string, string>} */
const commands = { bold: "bold", italic: "italic", bullets: "insertUnorderedList", numbers: "insertOrderedList" };

/** @param {string} tool */
function canUse(tool) {
  if (!cursor?.text.isConnected) return tool === "field" && Boolean(line);
  const { fontWeight, fontStyle } = getComputedStyle(cursor.text);
  return { bold: Number(fontWeight) < 600, italic: fontStyle === "normal", field: true }[tool] ?? isRich(cursor.text);
}

function showState() {
  for (const button of findAll("[data-text]", bar)) {
    const tool = button.dataset.text ?? "";
    button.ariaDisabled = String(!canUse(tool));
    if (commands[tool]) button.ariaPressed = String(canUse(tool) && document.queryCommandState(commands[tool]));
  }
}

function followCursor() {
  const focused = document.activeElement;
  if (closest(focused, ".bar, dialog")) return;
  const [selection, text] = [getSelection(), textAround(focused)];
  cursor = text && selection?.rangeCount ? { text, range: selection.getRangeAt(0).cloneRange() } : undefined;
  line = focused instanceof HTMLInputElement && closest(focused, ".subject-lines") ? focused : undefined;
  showState();
}

/** @param {NonNullable<typeof cursor>} place */
function returnTo({ text, range }) {
  text.focus();
  getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
}

/** @param {NonNullable<typeof cursor>} place */
function editLink(place) {
  const { text, range } = place;
  const link = closest(range.commonAncestorContainer, "a");
  const address = make("input", { required: true, value: link?.getAttribute("href") ?? "", placeholder: "https://", spellcheck: "false", list: "link-fields" });
  prompt({
    title: t("link"),
    fields: [labelled(t("address"), address)],
    action: t("apply"),
    accept() {
      const href = address.value.trim();
      returnTo(place);
      if (link) link.setAttribute("href", href);
      else if (range.collapsed) insert(text, range, `<a href="${escapeHTML(href)}">${escapeHTML(href)}</a>`);
      else document.execCommand("createLink", false, href);
      keepText(text);
    },
    remove: link ? () => (link.replaceWith(...link.childNodes), keepText(text)) : false,
  });
}

/**
 * editField inserts a field at the cursor, or changes a chip.
 * @param {HTMLElement} [chip]
 */
function editField(chip) {
  const [place, input] = [chip ? { text: textAround(chip) ?? canvas, range: new Range() } : cursor, line];
  const { field: name, fallback: text = "", format: kind } = chip?.dataset ?? {};
  const field = select(fieldChoices(name), name);
  const fallback = make("input", { value: text, maxlength: 100 });
  const format = select(["", "money", "date"].map((value) => [value, t(`format_${value}`)]), kind);
  /** @param {string} html */
  const write = (html) => {
    if (chip) place?.range.selectNode(chip);
    if (place) insert(place.text, place.range, html);
  };
  prompt({
    title: t("field_title"),
    fields: [labelled(t("field"), field), labelled(t("fallback"), fallback), ...(place ? [labelled(t("format"), format)] : [])],
    action: t("apply"),
    accept() {
      if (place) return write(make("span", { "data-field": field.value, "data-fallback": fallback.value, "data-format": format.value }).outerHTML);
      input?.focus();
      document.execCommand("insertText", false, `{{ ${field.value}${fallback.value && ` | default: ${JSON.stringify(fallback.value)}`} }}`);
    },
    remove: chip ? () => write("") : false,
  });
}

/** @param {string | undefined} tool */
function use(tool) {
  followCursor(); // The browser reports a change of the selection a little late.
  if (!tool || !canUse(tool)) return;
  if (tool === "field") return editField();
  if (!cursor) return;
  if (tool === "link") return editLink(cursor);
  returnTo(cursor);
  document.execCommand(commands[tool]);
  showState();
}

document.addEventListener("selectionchange", followCursor);
document.addEventListener("focusin", followCursor);
bar.addEventListener("mousedown", (event) => closest(event.target, "[data-text]") && event.preventDefault());
bar.addEventListener("click", ({ target }) => use(closest(target, "[data-text]")?.dataset.text));

canvas.addEventListener("click", (event) => {
  const chip = closest(event.target, "[data-field]");
  if (closest(event.target, "a")) event.preventDefault();
  if (chip) editField(chip);
});

canvas.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !textAround(event.target)) return;
  const key = event.key.toLowerCase();
  const tool = event.shiftKey ? ({ Digit7: "numbers", Digit8: "bullets" }[event.code] ?? { f: "field" }[key]) : { b: "bold", i: "italic", k: "link" }[key];
  if (!tool) return;
  event.preventDefault();
  use(tool);
});

showState();
