// A block document, as package blocks reads it, and the changes to its structure.

/** @typedef {{field: string, op: string, value?: string}} Condition */
/** @typedef {{url: string, alt?: string, width?: number, height?: number}} Picture */
/** @typedef {"text" | "title" | "price" | "label" | "author"} TextKey The parts of a block that are typed in place. */

/**
 * @typedef {object} Block
 * @property {string} id
 * @property {string} type
 * @property {string} [align]
 * @property {Condition} [when]
 * @property {string} [text]
 * @property {string} [title]
 * @property {string} [price]
 * @property {string} [label]
 * @property {string} [author]
 * @property {number} [level]
 * @property {string} [size]
 * @property {Picture} [image]
 * @property {number} [width]
 * @property {boolean} [bleed]
 * @property {string} [url]
 * @property {string} [style]
 * @property {string} [color]
 * @property {boolean} [wide]
 * @property {{network: string, url: string}[]} [links]
 * @property {number} [height]
 * @property {string} [html]
 * @property {string} [show]
 */

/** @typedef {{blocks: Block[]}} Column */

/**
 * @typedef {object} Section
 * @property {string} id
 * @property {Column[]} columns
 * @property {string} [layout]
 * @property {string} [background]
 * @property {string} [spacing]
 * @property {string} [align]
 * @property {string} [valign]
 * @property {boolean} [keep_columns]
 * @property {Condition} [when]
 * @property {string} [repeat]
 */

/** @typedef {{version: number, background?: string, font?: string, sections: Section[]}} Design */
/** @typedef {Block | Section} Item */
/** @typedef {{list: Item[], index: number}} Place A position among the sections, or among a column's blocks. */

export const blockTypes = ["heading", "text", "image", "button", "card", "quote", "video", "social", "logo", "divider", "spacer", "html"];
export const layouts = ["1", "1-1", "1-2", "2-1", "1-1-1"];

const newID = () => Math.random().toString(36).slice(2, 10);

/**
 * @param {Item} item
 * @returns {item is Section}
 */
export const isSection = (item) => "columns" in item;

/**
 * @param {string} type
 * @returns {Block}
 */
export function newBlock(type) {
  const block = { id: newID(), type };
  if (type === "social") return { ...block, links: [{ network: "website", url: "" }] };
  return ["image", "card", "video"].includes(type) ? { ...block, image: { url: "" } } : block;
}

/**
 * @param {string} layout
 * @returns {Section}
 */
export const newSection = (layout) => ({ id: newID(), layout, columns: layout.split("-").map(() => ({ blocks: [] })) });

/**
 * withBlocks lists an item, and then the blocks in it.
 * @param {Item} item
 * @returns {Item[]}
 */
const withBlocks = (item) => (isSection(item) ? [item, ...item.columns.flatMap((column) => column.blocks)] : [item]);

/**
 * allItems lists the sections and blocks in the order in which they are read.
 * @param {Design} design
 */
export const allItems = (design) => design.sections.flatMap(withBlocks);

/**
 * copyOf returns an item with ids of its own.
 * @template {Item} T
 * @param {T} item
 */
export function copyOf(item) {
  const copy = structuredClone(item);
  for (const part of withBlocks(copy)) part.id = newID();
  return copy;
}

/**
 * parse reads a stored document, and gives each item an id that no other has.
 * @param {string} json
 */
export function parse(json) {
  /** @type {Design} */
  const design = JSON.parse(json);
  const taken = new Set([""]);
  for (const item of allItems(design)) {
    if (taken.has(item.id ?? "")) item.id = newID();
    taken.add(item.id);
  }
  return design;
}

/**
 * locate finds an item. For a section, column is -1.
 * @param {Design} design
 * @param {string | undefined} id
 * @returns {(Place & {item: Item, section: Section, column: number}) | undefined}
 */
export function locate(design, id) {
  for (const [index, section] of design.sections.entries()) {
    if (section.id === id) return { list: design.sections, index, item: section, section, column: -1 };
    for (const [column, { blocks }] of section.columns.entries()) {
      const at = blocks.findIndex((block) => block.id === id);
      if (at >= 0) return { list: blocks, index: at, item: blocks[at], section, column };
    }
  }
  return undefined;
}

/**
 * put moves an item to a place, or adds it there.
 * @param {Design} design
 * @param {Item} item
 * @param {Place} place As it is before the item leaves its own.
 */
export function put(design, item, { list, index }) {
  const from = locate(design, item.id);
  from?.list.splice(from.index, 1);
  list.splice(from?.list === list && from.index < index ? index - 1 : index, 0, item);
}

/**
 * placeAfter is where a new item goes while another is selected: below it, or
 * else at the end. In a selected section, a block goes to the given column, or the emptiest.
 * @param {Design} design
 * @param {Item} item
 * @param {string | undefined} selected
 * @param {number} [column]
 * @returns {Place}
 */
export function placeAfter(design, item, selected, column = -1) {
  const at = locate(design, selected);
  if (isSection(item)) return { list: design.sections, index: at ? design.sections.indexOf(at.section) + 1 : design.sections.length };
  if (at && !isSection(at.item)) return { list: at.list, index: at.index + 1 };
  if (design.sections.length === 0) design.sections.push(newSection("1"));
  const { columns } = at?.section ?? design.sections[design.sections.length - 1];
  const { blocks } = columns[column] ?? columns.reduce((emptiest, other) => (other.blocks.length < emptiest.blocks.length ? other : emptiest));
  return { list: blocks, index: blocks.length };
}

/** @typedef {"up" | "down" | "top" | "bottom" | "previous" | "next"} Direction The last two lead to another column. */

/**
 * placeToward is where one step in a direction takes an item, if anywhere.
 * @param {Design} design
 * @param {string | undefined} id
 * @param {Direction} direction
 * @returns {Place | undefined}
 */
export function placeToward(design, id, direction) {
  const at = locate(design, id);
  if (!at) return undefined;
  const { list, index, section, column } = at;
  if (direction === "previous" || direction === "next") {
    const beside = column < 0 ? undefined : section.columns[column + (direction === "next" ? 1 : -1)];
    return beside && { list: beside.blocks, index: Math.min(index, beside.blocks.length) };
  }
  if (direction === "up" && index > 0) return { list, index: index - 1 };
  if (direction === "down" && index < list.length - 1) return { list, index: index + 2 };

  const { sections } = design;
  const own = sections.indexOf(section);
  const target = sections[{ up: own - 1, down: own + 1, top: 0, bottom: sections.length - 1 }[direction]];
  if (!target) return undefined;
  const into = column < 0 ? sections : target.columns[Math.min(column, target.columns.length - 1)].blocks;
  return { list: into, index: direction === "top" || direction === "down" ? 0 : into.length };
}

/**
 * setLayout changes a section's columns. The blocks of those that go join the last that stays.
 * @param {Section} section
 * @param {string} layout
 */
export function setLayout(section, layout) {
  const { columns } = newSection(layout);
  for (const [index, { blocks }] of section.columns.entries()) columns[Math.min(index, columns.length - 1)].blocks.push(...blocks);
  Object.assign(section, { layout, columns });
}
