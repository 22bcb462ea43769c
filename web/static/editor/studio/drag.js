// Dragging blocks and sections: from the palette, or to another place.
import { findAll, make } from "../../dom.js";
import { canvas, elementOf, nameOf, sheet } from "./canvas.js";
import { isSection } from "./model.js";
import { store } from "./store.js";

/** @typedef {import("./model.js").Item} Item */
/** @typedef {import("./model.js").Place} Place */

const threshold = 5; // Pixels that the pointer moves before a click becomes a drag.
const scrollZone = 70; // Pixels from the canvas's edge at which it starts to scroll.

const marker = make("div", { class: "drop-marker", hidden: true });
document.body.append(marker);

/** @type {(box: DOMRect, x: number, y: number) => number} */
const distance = (box, x, y) => Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));

/** @type {(elements: HTMLElement[], x: number, y: number) => number} */
function nearest(elements, x, y) {
  const distances = elements.map((element) => distance(element.getBoundingClientRect(), x, y));
  return distances.indexOf(Math.min(...distances));
}

/**
 * aim marks the place nearest to a point, and returns it. In a mail without
 * sections a block has none yet.
 * @param {boolean} forSection
 * @param {number} x
 * @param {number} y
 * @returns {Place | undefined}
 */
export function aim(forSection, x, y) {
  /** @type {{list: Item[], parent: HTMLElement}} */
  let { list, parent } = { list: store.design.sections, parent: sheet };
  if (!forSection && list.length > 0) {
    const section = store.design.sections[nearest(findAll(":scope > *", sheet), x, y)];
    const columns = findAll(".column", elementOf(section.id));
    const column = nearest(columns, x, y);
    [list, parent] = [section.columns[column].blocks, columns[column]];
  }
  const boxes = findAll(":scope > *", parent).map((element) => element.getBoundingClientRect());
  const index = boxes.filter((box) => box.top + box.height / 2 < y).length;
  const { left, width, top, height } = parent.getBoundingClientRect();
  const edge = boxes[index]?.top ?? boxes.at(-1)?.bottom ?? top + height / 2;
  Object.assign(marker.style, { left: `${left}px`, width: `${width}px`, top: `${edge}px` });
  const view = canvas.getBoundingClientRect();
  marker.hidden = edge < view.top || edge > view.bottom;
  return forSection || parent !== sheet ? { list, index } : undefined;
}

export const stopAiming = () => (marker.hidden = true);

/**
 * scrollNear scrolls the canvas while the pointer is at its edge, the faster the further out.
 * @param {number} y
 * @param {number} milliseconds Since the last step.
 */
function scrollNear(y, milliseconds) {
  const { top, bottom } = canvas.getBoundingClientRect();
  const depth = Math.min(y - Math.max(top, 0) - scrollZone, 0) + Math.max(y - Math.min(bottom, innerHeight) + scrollZone, 0);
  canvas.scrollTop += (depth * Math.abs(depth) * Math.min(milliseconds, 100)) / 2000;
}

/**
 * drag follows a pointer that has gone down on an item. Escape, or letting go
 * beside the canvas, changes nothing.
 * @param {PointerEvent} start
 * @param {Item} item
 * @param {(place: Place | undefined) => void} drop
 */
export function drag(start, item, drop) {
  if (start.button !== 0) return;
  const listening = new AbortController();
  const { signal } = listening;
  const ghost = make("div", { class: "drag-ghost" }, nameOf(item));
  let { clientX: x, clientY: y } = start;
  const isOver = () => distance(canvas.getBoundingClientRect(), x, y) === 0;

  /** @type {(now: number, before: number) => void} */
  const step = (now, before) => {
    if (signal.aborted) return;
    const { left, right } = canvas.getBoundingClientRect();
    if (left <= x && x <= right) scrollNear(y, now - before);
    if (isOver()) aim(isSection(item), x, y);
    else stopAiming();
    ghost.style.translate = `${x + 12}px ${y + 12}px`;
    requestAnimationFrame((next) => step(next, now));
  };
  /** @param {PointerEvent} event */
  const follow = (event) => {
    ({ clientX: x, clientY: y } = event);
    if (ghost.isConnected || Math.hypot(x - start.clientX, y - start.clientY) < threshold) return;
    document.body.append(ghost);
    elementOf(item.id)?.classList.add("lifted");
    step(performance.now(), performance.now());
  };
  /** @param {boolean} drops */
  const end = (drops) => {
    listening.abort();
    if (!ghost.isConnected) return;
    ghost.remove();
    elementOf(item.id)?.classList.remove("lifted");
    if (drops && isOver()) drop(aim(isSection(item), x, y));
    stopAiming();
  };
  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", () => end(true), { signal });
  addEventListener("pointercancel", () => end(false), { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && (event.stopPropagation(), end(false)), { signal, capture: true });
}
