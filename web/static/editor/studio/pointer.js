// The mouse on the canvas: selecting, and the handle of the selection.
import { closest, findAll, icon, make } from "../../dom.js";
import { t } from "../settings.js";
import { choosePicture, duplicate, move, moveTo, remove } from "./actions.js";
import { canvas, elementOf, idAround, nameOf } from "./canvas.js";
import { button } from "./controls.js";
import { drag } from "./drag.js";
import { isSection, locate } from "./model.js";
import { focusPalette, saveSection } from "./palette.js";
import { store, subscribe } from "./store.js";
import { textAround } from "./typing.js";

/** @type {(name: string, picture: string, act: () => unknown) => HTMLElement} */
const tool = (name, picture, act) => button(name, act, { title: t(name), tabindex: name === "save_section" ? 0 : -1 }, icon(picture));

function keepSection() {
  if (store.selection) saveSection(store.selection.section);
}

const label = make("span");
const saveTool = tool("save_section", "bookmark", keepSection);
const handle = make(
  "div",
  { class: "handle", dir: "ltr" },
  make("span", { class: "grip", title: t("drag") }, icon("grip"), label),
  tool("up", "arrow-up", () => move("up")),
  tool("down", "arrow-down", () => move("down")),
  tool("duplicate", "copy", duplicate),
  saveTool,
  tool("delete", "trash", remove),
);

subscribe(() => {
  const [item, element] = [store.selection?.item, elementOf(store.selectedID)];
  if (!item || !element) return handle.remove();
  label.textContent = nameOf(item);
  saveTool.hidden = !isSection(item);
  if (handle.parentElement !== element) element.prepend(handle);
});

canvas.addEventListener("focusin", ({ target }) => target === canvas || store.select(idAround(target)));

canvas.addEventListener("pointerdown", (event) => {
  const { target, pointerType } = event;
  const item = locate(store.design, idAround(target))?.item;
  const onGrip = closest(target, ".grip");
  // A mouse may take a block anywhere but by its text. A finger there scrolls.
  if (item && (onGrip || (pointerType === "mouse" && !isSection(item) && !textAround(target) && !closest(target, ".handle")))) drag(event, item, moveTo);
});

canvas.addEventListener("click", ({ target }) => {
  const id = idAround(target);
  if (target === canvas || closest(target, ".mail-footer")) store.select(undefined);
  if (id && closest(target, ".picture.missing")) choosePicture(id);
  const emptyColumn = closest(target, ".column:empty");
  store.column = emptyColumn ? findAll(".column", elementOf(id)).indexOf(emptyColumn) : undefined;
  if (emptyColumn) focusPalette();
});

canvas.addEventListener("dblclick", ({ target }) => {
  const id = idAround(target);
  if (id && closest(target, "img.picture")) choosePicture(id);
});
