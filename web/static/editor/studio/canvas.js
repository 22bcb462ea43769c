// The canvas: the design as it will look in an inbox. Only what has changed is
// drawn again, so a long mail stays smooth and the cursor stays where it is.
import { closest, find, findAll, make } from "../../dom.js";
import { form, shownField, shownVariant } from "../form.js";
import { settings, t } from "../settings.js";
import { drawBlock, drawNotes } from "./blockview.js";
import { paint, resolve } from "./colors.js";
import { isSection } from "./model.js";
import { store, subscribe } from "./store.js";

/** @typedef {import("./model.js").Item} Item */

export const canvas = find("#studio .canvas", HTMLElement);
export const sheet = make("div", { class: "sheet", "data-empty": t("empty_mail") });
const footer = make("div", { class: "mail-footer" });
canvas.append(sheet, footer);

/** @type {Map<string, {element: HTMLElement, drawn: string}>} Each item's element, and what it was last drawn from. */
let views = new Map();

/** @param {string | undefined} id */
export const elementOf = (id) => views.get(id ?? "")?.element;

/** @param {EventTarget | null} target */
export const idAround = (target) => closest(target, "[data-id]")?.dataset.id;

/** @param {Item} item */
export const nameOf = (item) => t(isSection(item) ? "section" : `block_${item.type}`);

export const isRightToLeft = () => sheet.dir === "rtl";

/**
 * arrange gives a parent these children, and moves as few as it can.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
function arrange(parent, children) {
  for (const child of findAll(":scope > *", parent)) if (!children.includes(child)) child.remove();
  children.forEach((child, index) => parent.children[index] === child || parent.insertBefore(child, parent.children[index] ?? null));
}

/** @param {boolean} typed The selected block shows its change already. */
function draw(typed) {
  const before = views;
  views = new Map();

  /**
   * viewOf returns an item's element, and fills it again if it was drawn from something else.
   * @type {(item: Item, from: unknown, fill: (content: HTMLElement, element: HTMLElement) => void) => HTMLElement}
   */
  const viewOf = (item, from, fill) => {
    const drawn = JSON.stringify(from);
    const old = before.get(item.id);
    const element = old?.element ?? make("div", { "data-id": item.id, role: "group", "aria-label": nameOf(item), tabindex: -1 }, make("div", { class: "body" }), make("div", { class: "notes" }));
    if (old?.drawn !== drawn) {
      if (!(typed && old)) fill(find(".body", HTMLElement, element), element);
      find(":scope > .notes", HTMLElement, element).replaceChildren(...drawNotes(item));
    }
    views.set(item.id, { element, drawn });
    return element;
  };

  /** @param {import("./model.js").Section} section */
  const drawSection = (section) => {
    const { columns, layout = "1", ...style } = section;
    const paper = resolve(section.background);
    const element = viewOf(section, [layout, style], (body, element) => {
      element.classList.add("section");
      Object.assign(element.dataset, { layout, spacing: section.spacing ?? "medium", valign: section.valign ?? "top", keep: Boolean(section.keep_columns) });
      paint(element, paper);
      arrange(body, columns.map((_, index) => findAll(":scope > *", body)[index] ?? make("div", { class: "column", "data-empty": t("empty_column") })));
    });
    findAll(":scope > .body > .column", element).forEach((column, index) => {
      const blocks = columns[index].blocks.map((block) => {
        const place = { align: block.align || section.align || "start", bleed: Boolean(block.bleed) && columns.length === 1 };
        return viewOf(block, [block, place, paper], (body, element) => {
          element.classList.add("block");
          Object.assign(element.dataset, { type: block.type, ...place });
          body.replaceChildren(...drawBlock(block, paper));
        });
      });
      arrange(column, blocks);
    });
    return element;
  };

  arrange(sheet, store.design.sections.map(drawSection));
  sheet.dataset.font = store.design.font ?? "sans";
  paint(canvas, resolve(store.design.background, settings.brand.background));
}

function drawLanguage() {
  const control = form.elements.namedItem(shownField("language"));
  sheet.lang = control && "value" in control ? String(control.value) : "";
  sheet.dir = footer.dir = settings.rightToLeft.includes(sheet.lang) ? "rtl" : "ltr";
  const links = settings.footerLinks[shownVariant()] ?? [];
  footer.replaceChildren(make("strong", {}, settings.brand.name), make("div", {}, settings.brand.address), make("p", {}, ...links.map((link) => make("u", {}, link))));
}

// Tab reaches the selected item, or else the first, and then the texts of a selected block.
function markSelection() {
  for (const element of findAll(".selected, :is([data-id], [data-key])[tabindex='0']", sheet)) {
    element.classList.remove("selected");
    element.tabIndex = -1;
  }
  const selected = elementOf(store.selectedID);
  selected?.classList.add("selected");
  const stops = selected?.matches(".block") ? [selected, ...findAll("[data-key]", selected)] : [selected ?? elementOf(store.design.sections[0]?.id)];
  for (const stop of stops) stop?.setAttribute("tabindex", "0");
}

subscribe((cause) => {
  if (cause === "opened") {
    views = new Map();
    drawLanguage();
  }
  if (cause !== "selected") draw(cause === "typed");
  if (cause !== "typed") markSelection();
});

/** focusSelection gives the selected item the focus, and scrolls to it. */
export function focusSelection() {
  const element = elementOf(store.selectedID);
  (element ?? canvas).focus({ preventScroll: true });
  element?.scrollIntoView({ block: "nearest" });
}
