// The library of images: choosing one, and uploading new ones.
import { find, make } from "../dom.js";
import { ask } from "../request.js";

/** @typedef {{name: string, url: string, width?: number, height?: number}} Upload */

const dialog = find("#library", HTMLDialogElement);
const fileField = find("[type=file]", HTMLInputElement, dialog);

/** @type {(image: Upload) => void} */
let onChoice = () => {};

/** @param {string | undefined} fault */
function open(fault) {
  const notice = find("[role=alert]", HTMLElement, dialog);
  notice.textContent = fault ?? "";
  notice.hidden = !fault;
  if (!dialog.open) dialog.showModal();
}

/** @param {Upload} image */
function choose(image) {
  dialog.close();
  onChoice(image);
}

/**
 * chooseImage opens the library.
 * @param {(image: Upload) => void} use
 */
export async function chooseImage(use) {
  onChoice = use;
  open("");
  /** @type {import("../request.js").Answer<Upload[]>} */
  const { value: images = [], message } = await ask(dialog.dataset.list);
  if (message) open(message);
  find(".pictures", HTMLElement, dialog).replaceChildren(
    ...images.map((image) => {
      const button = make("button", { type: "button", title: image.name }, make("img", { src: image.url, alt: image.name, loading: "lazy" }));
      button.addEventListener("click", () => choose(image));
      return button;
    }),
  );
}

/**
 * uploadImages hands each file to use once it is in the library. A refused file
 * opens the library, with the reason.
 * @param {File[]} files
 * @param {(image: Upload) => void} use
 */
export async function uploadImages(files, use) {
  onChoice = use;
  let fault;
  document.body.classList.add("uploading");
  for (const file of files) {
    const data = new FormData();
    data.append("file", file);
    /** @type {import("../request.js").Answer<Upload>} */
    const { value: image, message } = await ask(dialog.dataset.upload, data);
    if (image) choose(image);
    fault ??= message;
  }
  document.body.classList.remove("uploading");
  if (fault) open(fault);
}

/**
 * pastedImages returns the files on a clipboard. Text from a word processor
 * comes with a picture of itself, which does not count.
 * @param {DataTransfer} clipboard
 */
export const pastedImages = (clipboard) => (clipboard.types.includes("text/rtf") ? [] : [...clipboard.files]);

/**
 * embeddedImages returns the images that pasted HTML carries within it.
 * @param {string} html
 */
export const embeddedImages = (html) =>
  [...html.matchAll(/<img\s[^>]*src="data:image\/\w+;base64,([\w+/]+={0,2})"/g)].map(([, data]) => new File([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], "pasted"));

fileField.addEventListener("change", async () => {
  await uploadImages([...(fileField.files ?? [])], onChoice);
  fileField.value = "";
});
