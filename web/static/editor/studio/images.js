// Images that are dropped or pasted on the canvas.
import { closest } from "../../dom.js";
import { embeddedImages, pastedImages, uploadImages } from "../library.js";
import { add, setPicture } from "./actions.js";
import { canvas, elementOf, idAround } from "./canvas.js";
import { aim, stopAiming } from "./drag.js";
import { newBlock } from "./model.js";
import { store } from "./store.js";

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
    if (!event.clipboardData || !canvas.contains(document.activeElement)) return;
    let files = pastedImages(event.clipboardData);
    if (files.length > 0) event.preventDefault();
    else files = embeddedImages(event.clipboardData.getData("text/html")); // They follow the text, which is pasted as usual.
    addImages(files, pictureAt(elementOf(store.selectedID)?.querySelector(":scope > .body > .picture.missing") ?? null));
  },
  { capture: true },
);
