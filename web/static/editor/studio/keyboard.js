// The keyboard in the studio. The shortcuts are listed in _studio.html.
import { closest, find, findAll } from "../../dom.js";
import { choosePicture, duplicate, move, remove, travel } from "./actions.js";
import { canvas, elementOf, focusSelection, isRightToLeft } from "./canvas.js";
import { focusSetting } from "./inspector.js";
import { allItems, isSection } from "./model.js";
import { focusPalette } from "./palette.js";
import { store } from "./store.js";
import { isRich, startTyping, textAround } from "./typing.js";

/** @param {string | undefined} id */
function go(id) {
  store.select(id);
  focusSelection();
}

/** @param {(at: number) => number} next Gives an index among all items, from the selection's. */
function step(next) {
  const items = allItems(store.design);
  const item = items[Math.min(Math.max(next(items.findIndex(({ id }) => id === store.selectedID)), 0), items.length - 1)];
  go(item?.id);
}

// Enter goes to what is edited first: a text, a picture, or else the settings.
function edit() {
  const item = store.selection?.item;
  const text = item && !isSection(item) && elementOf(item.id)?.querySelector("[data-key]");
  if (text) startTyping(text);
  else if (item && "image" in item) choosePicture(item.id);
  else focusSetting();
}

/** @type {Record<string, (() => unknown) | undefined>} */
const onSelection = {
  ArrowUp: () => step((at) => at - 1),
  ArrowDown: () => step((at) => at + 1),
  Home: () => step(() => 0),
  End: () => step(() => Infinity),
  Enter: edit,
  Escape: () => go(store.selection?.column === -1 ? undefined : store.selection?.section.id),
  Delete: remove,
  Backspace: remove,
  "+": focusPalette,
  "Control+d": duplicate,
  "Alt+ArrowUp": () => move("up"),
  "Alt+ArrowDown": () => move("down"),
  "Alt+Shift+ArrowUp": () => move("top"),
  "Alt+Shift+ArrowDown": () => move("bottom"),
  "Alt+ArrowLeft": () => move(isRightToLeft() ? "next" : "previous"),
  "Alt+ArrowRight": () => move(isRightToLeft() ? "previous" : "next"),
};

/**
 * leaveLine ends a text of one line: Enter goes on to the block's next text.
 * @param {HTMLElement} text
 */
function leaveLine(text) {
  const texts = findAll("[data-key]", closest(text, ".block") ?? text);
  const next = texts[texts.indexOf(text) + 1];
  if (next) startTyping(next);
  else focusSelection();
}

/** @param {KeyboardEvent} event */
function nameOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const modifiers = [(ctrlKey || metaKey) && "Control", altKey && "Alt", shiftKey && key !== "+" && "Shift"].filter(Boolean);
  return [...modifiers, key.length === 1 ? key.toLowerCase() : key].join("+");
}

/** @param {KeyboardEvent} event */
function actionFor(event) {
  const [keys, { target }] = [nameOf(event), event];
  const text = textAround(target);
  if (keys === "Escape" && (text || !canvas.contains(/** @type {Node} */ (target)))) return focusSelection;
  if (closest(target, "textarea, input:not([type])")) return undefined; // These have an undo of their own.
  if (keys === "Control+z") return () => travel("undo");
  if (keys === "Control+Shift+z" || keys === "Control+y") return () => travel("redo");
  if (text) return keys === "Enter" && !isRich(text) ? () => leaveLine(text) : undefined;
  return closest(target, ".canvas") && !closest(target, "button") ? onSelection[keys] : undefined;
}

find("#studio", HTMLElement).addEventListener("keydown", (event) => {
  const act = !event.isComposing && !document.querySelector(":popover-open") && actionFor(event);
  if (!act) return;
  event.preventDefault();
  act();
});

// The browser's own Undo, from its menu, knows nothing of blocks.
canvas.addEventListener("beforeinput", (event) => {
  if (!event.inputType.startsWith("history")) return;
  event.preventDefault();
  travel(event.inputType === "historyUndo" ? "undo" : "redo");
});
