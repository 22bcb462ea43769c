// The mouse on the canvas: selecting, the handle of the selection, and dropped images.
import { closest, findAll, icon, make } from "../dom.js";
import { pastedImages, uploadImages } from "../library.js";
import { t } from "../settings.js";
import { add, choosePicture, duplicate, move, moveTo, remove, setPicture } from "./actions.js";
import { canvas, elementOf, nameOf } from "./canvas.js";
import { button } from "./controls.js";
import { aim, drag, stopAiming } from "./drag.js";
import { isSection, locate, newBlock } from "./model.js";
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

/** @param {EventTarget | null} target */
const idAround = (target) => closest(target, "[data-id]")?.dataset.id;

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

/**
 * addImages uploads files. The first replaces the picture of a block, if one is
 * named; the others become blocks.
 * @param {File[]} files
 * @param {string | undefined} id
 * @param {import("./model.js").Place} [place]
 */
function addImages(files, id, place) {
  const { design } = store; // An undo during the upload replaces it, and the place with it.
  uploadImages(files, (image) => {
    const { url, width, height } = image;
    if (id) setPicture(id, image);
    else add({ ...newBlock("image"), image: { url, width, height } }, store.design === design ? place : undefined);
    id = place = undefined;
  });
}

/** @param {EventTarget | null} target */
const pictureAt = (target) => idAround(closest(target, ".picture"));

canvas.addEventListener("dragleave", stopAiming);
for (const kind of /** @type {const} */ (["dragover", "drop"])) {
  canvas.addEventListener(kind, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const [id, place] = [pictureAt(event.target), aim(false, event.clientX, event.clientY)];
    if (id || kind === "drop") stopAiming();
    if (kind === "drop") addImages([...event.dataTransfer.files], id, place);
  });
}

// Without a cursor in a text, the browser may send a paste to the page.
document.addEventListener(
  "paste",
  (event) => {
    const files = event.clipboardData ? pastedImages(event.clipboardData) : [];
    if (files.length === 0 || !canvas.contains(document.activeElement)) return;
    event.preventDefault();
    addImages(files, pictureAt(elementOf(store.selectedID)?.querySelector(":scope > .body > .picture.missing") ?? null));
  },
  { capture: true },
);
