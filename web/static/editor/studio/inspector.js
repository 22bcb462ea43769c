// The inspector: the settings of the selected block or section, or of the whole mail.
import { closest, find, icon, make } from "../../dom.js";
import { fieldChoices, settings, t } from "../settings.js";
import { choosePicture } from "./actions.js";
import { focusSelection, isRightToLeft, nameOf } from "./canvas.js";
import { address, button, choice, code, color, columnsPicture, group, menu, setting, slider, toggle, words } from "./controls.js";
import { isSection, layouts, setLayout } from "./model.js";
import { store, subscribe } from "./store.js";

/** @typedef {import("./model.js").Block} Block */
/** @typedef {import("./model.js").Section} Section */
/** @typedef {import("../../dom.js").Child[]} Controls */

const inspector = find("#studio .inspector", HTMLElement);

/** @type {(...ids: string[]) => [string, string][]} */
const named = (...ids) => ids.map((id) => [id, t(id)]);

/** @param {Block} block */
const link = (block, label = "link") => address(t(label), setting(block, "url", ""));

/**
 * @param {Block} block
 * @returns {Controls}
 */
function picture(block) {
  const { image } = block;
  const choose = button("picture", () => choosePicture(block.id), { class: "small" }, icon("image"), t(image?.url ? "replace_image" : "choose_image"));
  const drop = block.type === "card" && image && button("no-picture", () => store.change(() => delete block.image), { class: "small quiet" }, t("remove"));
  return [
    group(t("image"), make("div", { class: "row" }, choose, drop)),
    // Only a picture of the library has a known size, and its address is of no interest.
    image && address(t("image_address"), { name: "source", value: image.width ? "" : image.url, set: (url) => Object.assign(image, { url, width: undefined, height: undefined }) }),
    image && words(t("alt"), setting(image, "alt", ""), t("alt_hint")),
  ];
}

/** @param {Block} block */
const buttonLook = (block) => [
  choice(t("style"), setting(block, "style", "solid"), named("solid", "outline")),
  color(t("color"), setting(block, "color", ""), settings.brand.color),
  toggle(t("wide"), setting(block, "wide", false)),
];

/** @param {Block} block */
function socialLinks(block) {
  const links = block.links ?? [];
  const rows = links.map((entry, index) =>
    make(
      "div",
      { class: "social-link" },
      menu(t("network"), setting(entry, "network", "", `network-${index}`), Object.entries(settings.networks)),
      button(`remove-${index}`, () => store.change(() => links.splice(index, 1)), { class: "quiet", title: t("remove") }, icon("x")),
      address(t("address"), setting(entry, "url", "", `url-${index}`)),
    ),
  );
  const network = ["instagram", "facebook", ...Object.keys(settings.networks)].find((name) => !links.some((entry) => entry.network === name));
  return [...rows, network && button("add", () => store.change(() => (block.links = [...links, { network, url: "" }])), { class: "small" }, icon("plus"), t("add_link"))];
}

/** @type {Record<string, ((block: Block, section: Section) => Controls) | undefined>} */
const ownSettings = {
  heading: (block) => [choice(t("size"), setting(block, "level", 2), [[3, t("small")], [2, t("medium")], [1, t("large")]])],
  text: (block) => [choice(t("size"), setting(block, "size", "medium"), named("small", "medium", "large"))],
  image: (block, { columns }) => [
    ...picture(block),
    link(block),
    !(block.bleed && columns.length === 1) && slider(t("width"), setting(block, "width", 100), { min: 10, max: 100, step: 5, unit: "%" }),
    columns.length === 1 && toggle(t("bleed"), setting(block, "bleed", false)),
  ],
  logo: (block) => [link(block)],
  button: (block) => [link(block), ...buttonLook(block)],
  card: (block) => [link(block), ...picture(block), ...buttonLook(block)],
  video: (block) => [link(block, "video_link"), ...picture(block)],
  posts: (block) => [
    choice(t("show_posts"), setting(block, "show", "summary"), ["titles", "summary", "full"].map((show) => [show, t(`posts_${show}`)])),
    ...(block.show === "titles" ? [] : buttonLook(block)),
  ],
  social: socialLinks,
  spacer: (block) => [slider(t("height"), setting(block, "height", 24), { min: 4, max: 160, step: 4, unit: " px" })],
  html: (block) => [code(t("block_html"), setting(block, "html", ""))],
};

/**
 * @param {import("./model.js").Item} item
 * @param {string} inherited
 */
function alignment(item, inherited) {
  const [left, right] = isRightToLeft() ? ["end", "start"] : ["start", "end"];
  return choice(t("align"), setting(item, "align", inherited), [
    [left, t("align_left"), icon("align-start")],
    ["center", t("align_center"), icon("align-center")],
    [right, t("align_right"), icon("align-end")],
  ]);
}

const operators = ["set", "unset", "is", "is_not", "contains", "lacks", "greater", "less"];

/** @param {import("./model.js").Item} item */
function condition(item) {
  const { when } = item;
  const set = (/** @type {boolean} */ on) => (item.when = on ? { field: fieldChoices()[0][0], op: "set" } : undefined);
  const takesValue = (/** @type {string} */ op) => op !== "set" && op !== "unset";
  const setOperator = (/** @type {string} */ op) => Object.assign(when ?? {}, { op, value: takesValue(op) ? when?.value : undefined });
  return make(
    "div",
    { class: "condition" },
    toggle(t("condition"), { name: "when", value: Boolean(when), set }),
    when && menu(t("field"), setting(when, "field", ""), fieldChoices(when.field)),
    when && menu(t("comparison"), { name: "op", value: when.op, set: setOperator }, operators.map((op) => [op, t(`op_${op}`)])),
    when && takesValue(when.op) && words(t("value"), setting(when, "value", "")),
  );
}

/** @type {(block: Block, section: Section) => Controls} */
const blockSettings = (block, section) => [
  ...(ownSettings[block.type]?.(block, section) ?? []),
  !["divider", "spacer", "video"].includes(block.type) && alignment(block, section.align || "start"),
  condition(block),
];

/** @type {(section: Section) => Controls} */
function sectionSettings(section) {
  const layout = { name: "layout", value: section.layout ?? "1", set: (/** @type {string} */ value) => setLayout(section, value) };
  const middle = { name: "valign", value: section.valign === "middle", set: (/** @type {boolean} */ on) => (section.valign = on ? "middle" : undefined) };
  return [
    choice(t("columns"), layout, layouts.map((value) => [value, t(`layout_${value}`), columnsPicture(value)])),
    color(t("background"), setting(section, "background", ""), "#ffffff"),
    choice(t("spacing"), setting(section, "spacing", "medium"), named("none", "small", "medium", "large")),
    alignment(section, "start"),
    section.columns.length > 1 && toggle(t("middle"), middle),
    section.columns.length > 1 && toggle(t("keep_columns"), setting(section, "keep_columns", false)),
    condition(section),
  ];
}

/** @type {() => Controls} */
const mailSettings = () => [
  make("p", { class: "hint" }, t("whole_mail_hint")),
  color(t("background"), setting(store.design, "background", ""), settings.brand.background),
  choice(t("font"), setting(store.design, "font", "sans"), [["sans", t("font_sans")], ["serif", t("font_serif")]]),
];

function draw() {
  const focused = closest(document.activeElement, ".inspector [data-setting]")?.dataset.setting;
  const { item, section } = store.selection ?? {};
  const controls = !item || !section ? mailSettings() : isSection(item) ? sectionSettings(item) : blockSettings(item, section);
  const toSection = item !== section && button("section", () => (store.select(section?.id), focusSelection()), { class: "small quiet" }, icon("layout"), t("section"));
  inspector.replaceChildren(make("div", { class: "stack" }, make("header", {}, make("h2", {}, item ? nameOf(item) : t("whole_mail")), toSection), ...controls));
  if (focused) focusSetting(focused);
}

/** @param {string} [name] By default, the first. */
export function focusSetting(name) {
  const control = inspector.querySelector(`[data-setting="${name}"]`) ?? inspector.querySelector(".stack > :not(header) [data-setting]");
  if (control instanceof HTMLElement) control.focus();
}

subscribe((cause) => cause === "typed" || cause === "adjusted" || draw());

// A link may be one of the fields, such as the reader's preferences.
const linkFields = settings.fields.filter(({ name }) => name.endsWith("url")).map(({ name, label }) => new Option(label, `{{ ${name} }}`));
inspector.after(make("datalist", { id: "link-fields" }, ...linkFields));
