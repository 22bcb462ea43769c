// The palette: blocks, sections and saved sections, to click or to drag.
import { keep } from "../designs.js";
import { find, findAll, icon, make } from "../../dom.js";
import { prompt } from "../prompt.js";
import { ask } from "../../request.js";
import { settings, t } from "../settings.js";
import { add } from "./actions.js";
import { columnsPicture } from "./controls.js";
import { drag } from "./drag.js";
import { blockTypes, copyOf, layouts, newBlock, newSection, parse } from "./model.js";

const palette = find("#studio .palette", HTMLElement);

/** @type {Record<string, string | undefined>} Where a block's icon is not named after it. */
const icons = { card: "tag", social: "share", logo: "home", html: "code", posts: "rss" };

/**
 * @param {string} name
 * @param {() => import("./model.js").Item} create
 * @param {Parameters<typeof make>[1]} attributes
 * @param {...import("../../dom.js").Child} children
 */
function tile(name, create, attributes, ...children) {
  const button = make("button", { type: "button", tabindex: -1, "data-add": name, ...attributes }, ...children);
  button.addEventListener("click", () => add(create()));
  button.addEventListener("pointerdown", (event) => {
    const item = create();
    if (event.pointerType !== "touch") drag(event, item, (place) => add(item, place)); // A finger scrolls the palette.
  });
  return button;
}

// Only the mail of a feed has posts to show.
const offered = settings.fields.some((field) => field.name === "feed_title") ? ["posts", ...blockTypes] : blockTypes;

const savedList = make("div", { class: "saved" });

/** @param {import("../designs.js").Saved} saved */
function showSaved({ id, name, body }) {
  const title = t("delete_saved", { Name: name });
  const discard = make("button", { type: "button", class: "quiet", tabindex: -1, title }, icon("x"));
  const row = make("div", {}, tile("saved", () => copyOf(parse(body).sections[0] ?? newSection("1")), {}, icon("bookmark"), make("span", {}, name)), discard);
  const accept = async () => {
    const { status, value, message } = await ask(`${settings.designsURL}/${id}/delete`, new URLSearchParams());
    if (!value && status !== 404) return message;
    row.remove();
    return undefined;
  };
  discard.addEventListener("click", () => prompt({ title, fields: [], action: t("delete"), accept }));
  savedList.append(row);
}

/** @param {import("./model.js").Section} section */
export const saveSection = (section) => keep("section", JSON.stringify({ version: 1, sections: [section] }), showSaved);

export const focusPalette = () => find("button", HTMLElement, palette).focus();

palette.append(
  make("h2", {}, t("blocks")),
  make("div", { class: "tiles" }, ...offered.map((type) => tile(type, () => newBlock(type), {}, icon(icons[type] ?? type), t(`block_${type}`)))),
  make("h2", {}, t("sections")),
  make("div", { class: "tiles layouts" }, ...layouts.map((layout) => tile(layout, () => newSection(layout), { title: t(`layout_${layout}`) }, columnsPicture(layout)))),
  make("h2", {}, t("saved_sections")),
  savedList,
);

// The palette is one stop for Tab. The arrow keys move within it, as does a tile's first letter.
find("button", HTMLElement, palette).tabIndex = 0;
palette.addEventListener("keydown", (event) => {
  const buttons = findAll("button", palette);
  const at = buttons.findIndex((button) => button === event.target);
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  const isLetter = /^\p{L}$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
  const startsWithKey = (/** @type {HTMLElement} */ button) => isLetter && (button.title || button.innerText).toLowerCase().startsWith(event.key.toLowerCase());
  const next = step ? buttons.at((at + step) % buttons.length) : [...buttons.slice(at + 1), ...buttons].find(startsWithKey);
  if (!next) return;
  event.preventDefault();
  next.focus();
});

ask(`${settings.designsURL}/sections.json`).then((/** @type {import("../../request.js").Answer<import("../designs.js").Saved[]>} */ { value }) => value?.forEach(showSaved));
