// The studio: the visual editor of the language that is shown, if that is made of blocks.
import { closest, find, roveFocus } from "../../dom.js";
import { form, shownBody, shownField, shownFormat } from "../form.js";
import { travel } from "./actions.js";
import { canvas, elementOf } from "./canvas.js";
import "./images.js";
import { focusSetting } from "./inspector.js";
import "./keyboard.js";
import "./pointer.js";
import { openStore, store, Store, subscribe } from "./store.js";
import "./texttools.js";

const bar = find("#studio .bar", HTMLElement);

/** @param {string} name */
const command = (name) => find(`[data-command=${name}]`, HTMLElement, bar);

command("undo").addEventListener("click", () => travel("undo"));
command("redo").addEventListener("click", () => travel("redo"));
command("phone").addEventListener("click", () => (command("phone").ariaPressed = String(canvas.classList.toggle("phone"))));
command("design").addEventListener("click", () => {
  store.select(undefined);
  focusSetting();
});
roveFocus(bar, command("undo"));

subscribe(() => {
  command("undo").ariaDisabled = String(store.past.length === 0);
  command("redo").ariaDisabled = String(store.future.length === 0);
});

/** @type {Map<HTMLTextAreaElement, Store>} Each language keeps its own history. */
const stores = new Map();

function open() {
  if (shownFormat() !== "blocks") return;
  const body = shownBody();
  try {
    const shown = stores.get(body) ?? new Store(body);
    stores.set(body, shown);
    openStore(shown);
  } catch {
    form.dataset.format = "text"; // A refused form may hold what is no block document. It can be mended as text.
  }
}

form.addEventListener("variantshown", open);
form.addEventListener("change", ({ target }) => closest(target, `[name="${shownField("language")}"]`) && open());
open();

// A fault or a finding names its block, and so does the link from the review.
form.addEventListener("click", ({ target }) => elementOf(closest(target, "[data-block]")?.dataset.block)?.focus());
elementOf(new URLSearchParams(location.search).get("block") ?? undefined)?.focus();
