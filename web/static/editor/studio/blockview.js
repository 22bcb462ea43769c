// Draws one block as the mail will show it.
import { icon, make } from "../../dom.js";
import { fieldLabel, settings, t } from "../settings.js";
import { inkOn, legible, resolve, standOut } from "./colors.js";
import { show } from "./richtext.js";

/** @typedef {import("./model.js").Block} Block */

/**
 * editable returns a part of a block that is typed in place.
 * @param {Block} block
 * @param {import("./model.js").TextKey} key
 * @param {string} look Its class.
 * @param {string} hint What it shows while it is empty.
 */
function editable(block, key, look, hint) {
  const rich = key === "text" && block.type !== "heading";
  const element = make("div", {
    class: look,
    contenteditable: "true",
    role: "textbox",
    tabindex: -1,
    "aria-multiline": String(rich),
    "aria-label": t(`hint_${hint}`),
    "data-key": key,
  });
  show(element, block[key] ?? "", rich);
  return element;
}

/** @param {Block} block */
function picture({ image, width = 100 }) {
  if (!image?.url) return make("div", { class: "picture missing" }, icon("image"), t("choose_image"));
  const natural = image.width && image.height ? { width: image.width, height: image.height } : {};
  return make("img", { class: "picture", src: image.url, alt: image.alt ?? "", draggable: "false", style: `width:${Number(width)}%`, ...natural });
}

/**
 * @param {Block} block
 * @param {string} paper The colour behind it.
 * @param {string} [hint] What it shows while it has no label.
 */
function button(block, paper, hint = "label") {
  const fill = standOut(resolve(block.color, settings.brand.color), paper);
  const label = editable(block, "label", block.wide ? "action wide-action" : "action", hint);
  const outline = legible(fill, paper);
  Object.assign(label.style, block.style === "outline" ? { color: outline, borderColor: outline } : { color: inkOn(fill), borderColor: fill, background: fill });
  return label;
}

function logo() {
  const { name, logoURL, logoWidth } = settings.brand;
  return logoURL ? make("img", { class: "logo", src: logoURL, alt: name, width: logoWidth, draggable: "false" }) : make("div", { class: "title brand-name" }, name);
}

/**
 * rawHTML shows HTML in a frame, where it runs no script and styles nothing else.
 * @param {string} html
 * @param {string} paper
 */
function rawHTML(html, paper) {
  const style = `body{display:flow-root;margin:0;color:${legible("#2b2d36", paper)};font:16px/26px Helvetica,Arial,sans-serif}html{overflow:hidden}`;
  const frame = make("iframe", { sandbox: "allow-same-origin", tabindex: -1, title: t("block_html"), srcdoc: `<!doctype html><style>${style}</style>${html}` });
  frame.addEventListener("load", () => (frame.style.height = `${frame.contentDocument?.body.offsetHeight}px`));
  return frame;
}

/** @param {string} id */
const hint = (id) => make("div", { class: "missing" }, t(id));

/** @type {Record<string, (block: Block, paper: string) => (HTMLElement | undefined)[]>} */
const views = {
  heading: (block) => [editable(block, "text", `title level-${block.level ?? 2}`, "heading")],
  text: (block) => [editable(block, "text", `words size-${block.size ?? "medium"}`, "text")],
  quote: (block) => [make("blockquote", {}, editable(block, "text", "quoted", "quote"), editable(block, "author", "aside optional-part", "author"))],
  image: (block) => [picture(block)],
  logo: () => [logo()],
  button: (block, paper) => [button(block, paper)],
  card: (block, paper) => [
    block.image && picture(block),
    editable(block, "title", "title level-3", "title"),
    editable(block, "text", "aside", "description"),
    editable(block, "price", "price", "price"),
    button(block, paper),
  ],
  video: (block) => [picture(block), make("div", { class: "player" }, "►", editable(block, "label", "", "video"))],
  social: ({ links = [] }) => (links.length > 0 ? links.map((link) => make("span", { class: "pill" }, settings.networks[link.network])) : [hint("hint_social")]),
  posts: (block, paper) =>
    block.show === "titles"
      ? [make("div", { class: "title level-3" }, t("post_title"))]
      : [make("div", { class: "title level-2" }, t("post_title")), hint(`post_${block.show ?? "summary"}`), button(block, paper, "read_more")],
  divider: () => [make("hr")],
  spacer: (block) => [make("div", { style: `height:${Number(block.height ?? 24)}px` })],
  html: (block, paper) => [block.html?.trim() ? rawHTML(block.html, paper) : hint("hint_html")],
};

/** @type {(block: Block, paper: string) => HTMLElement[]} */
export const drawBlock = (block, paper) => views[block.type](block, paper).filter((part) => part !== undefined);

/** @param {Block} block */
function lacksLink({ type, url, label, links }) {
  if (type === "social") return links?.some((link) => !link.url.trim());
  return (type === "button" || type === "video" || (type === "card" && label)) && !url?.trim();
}

/**
 * drawNotes returns the labels that say who sees an item, and what it still lacks.
 * @param {import("./model.js").Item} item
 */
export function drawNotes(item) {
  const { when } = item;
  const condition = when && [fieldLabel(when.field), t(`op_${when.op}`), when.value].join(" ").trim();
  return [
    condition && make("span", { class: "note" }, icon("filter"), t("only_if", { Condition: condition })),
    "repeat" in item && item.repeat && make("span", { class: "note" }, icon("refresh"), t("repeated", { Name: item.repeat })),
    "type" in item && lacksLink(item) && make("span", { class: "note lacking" }, icon("link"), t("no_link")),
  ].filter((note) => note instanceof HTMLElement);
}
