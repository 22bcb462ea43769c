// What can be done to the selection, whether by mouse or by keyboard.
import { find } from "../../dom.js";
import { chooseImage } from "../library.js";
import { t } from "../settings.js";
import { elementOf, focusSelection, nameOf } from "./canvas.js";
import { copyOf, isSection, locate, placeAfter, placeToward, put } from "./model.js";
import { store } from "./store.js";
import { startTyping } from "./typing.js";

/** @typedef {import("./model.js").Item} Item */
/** @typedef {import("./model.js").Place} Place */

/** @param {string} news For screen readers. */
const announce = (news) => (find("#studio-news", HTMLElement).textContent = news);

/**
 * add puts a new item at a place, or below the selection, ready to be filled in.
 * @param {Item} item
 * @param {Place} [place]
 */
export function add(item, place) {
  store.change((design) => put(design, item, place ?? placeAfter(design, item, store.selectedID, store.column)), { select: item.id });
  announce(t("added", { Name: nameOf(item) }));
  focusSelection();
  if (!isSection(item)) startTyping(elementOf(item.id)?.querySelector("[data-key]"));
}

/** @param {Place | undefined} place */
export function moveTo(place) {
  const item = store.selection?.item;
  if (!item || !place) return;
  store.change((design) => put(design, item, place));
  const { section, column = 0, index = 0 } = store.selection ?? {};
  const numbers = { Section: store.design.sections.findIndex((other) => other === section) + 1, Column: column + 1, Position: index + 1 };
  announce(t(isSection(item) ? "section_place" : "place", { Name: nameOf(item), ...numbers }));
  focusSelection();
}

/** @param {import("./model.js").Direction} direction */
export const move = (direction) => moveTo(placeToward(store.design, store.selectedID, direction));

export function duplicate() {
  const item = store.selection?.item;
  if (!item) return;
  const copy = copyOf(item);
  store.change((design) => put(design, copy, placeAfter(design, copy, item.id)), { select: copy.id });
  announce(t("added", { Name: nameOf(copy) }));
  focusSelection();
}

export function remove() {
  if (!store.selection) return;
  const { item, list, index, section } = store.selection;
  store.change(() => list.splice(index, 1), { select: (list[index + 1] ?? list[index - 1] ?? section).id });
  announce(t("deleted", { Name: nameOf(item) }));
  focusSelection();
}

/**
 * setPicture gives a block an image of the library.
 * @param {string} id
 * @param {import("../library.js").Upload} image
 */
export function setPicture(id, { url, width, height }) {
  // The description was of the old picture.
  store.change((design) => Object.assign(locate(design, id)?.item ?? {}, { image: { url, width, height } }), { select: id });
}

/** @param {string} id */
export const choosePicture = (id) => chooseImage((image) => setPicture(id, image));

/** @param {"undo" | "redo"} direction */
export function travel(direction) {
  const key = document.activeElement?.closest("[data-key]")?.getAttribute("data-key");
  store[direction]();
  focusSelection();
  if (key && elementOf(store.selectedID)?.matches(".block")) startTyping(elementOf(store.selectedID)?.querySelector(`[data-key=${key}]`));
}
