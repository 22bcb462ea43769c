// Reduces any HTML to the rich text that blocks hold: paragraphs, lists, bold,
// italic, links and fields. The server cleans it again.
import { escapeHTML, make, parseHTML } from "../../dom.js";
import { fieldLabel } from "../settings.js";

/** @typedef {{bold?: boolean, italic?: boolean, href?: string}} Marks */
/** @typedef {Marks & {html: string}} Run */
/** @typedef {{lists: string[], runs: Run[]}} Line A paragraph, or an item inside the lists that it names. */

const ignored = /^(script|style|title|meta|link|template|noscript|svg|iframe|object|select|button|xml)$/;
const startsLine = /^(p|div|h[1-6]|li|ul|ol|tr|table|blockquote|pre|section|article|header|footer|figure|dt|dd|hr)$/;
const safeLink = /^\s*(https?:|mailto:|tel:|sms:|[^:]*([/?#{]|$))/i;
const maxListDepth = 4;
const lineBreak = "<br>";

/**
 * @param {HTMLElement} element
 * @param {Marks} around
 * @param {boolean} pasted Word processors write styles. In typed text they are the browser's leftovers.
 * @returns {Marks}
 */
function marksOf(element, around, pasted) {
  const tag = element.localName;
  const { fontWeight, fontStyle } = pasted ? element.style : { fontWeight: "", fontStyle: "" };
  const href = tag === "a" ? element.getAttribute("href") : null;
  return {
    // Google Docs wraps all that is copied in <b style="font-weight:normal">.
    bold: fontWeight && !element.closest("h1, h2, h3, h4, h5, h6") ? /^(bold|[6-9]00)/.test(fontWeight) : around.bold || /^(b|strong|h[1-6]|th)$/.test(tag),
    italic: fontStyle ? fontStyle === "italic" : around.italic || tag === "i" || tag === "em",
    href: href && safeLink.test(href) && !(pasted && href.startsWith("#")) ? href : around.href,
  };
}

// Word writes a list as paragraphs. Their style gives the level, and a hidden
// first span has the bullet or the number.
const isWordMarker = (/** @type {Element} */ element) => /mso-list:\s*ignore/i.test(element.getAttribute("style") ?? "");

/**
 * @param {HTMLElement} element
 * @param {string[]} around
 */
function listsOf(element, around) {
  const wordLevel = element.localName === "p" && /mso-list:\s*l\d+\s+level(\d)/.exec(element.getAttribute("style") ?? "");
  if (wordLevel) return Array(Number(wordLevel[1])).fill(/^\s*\(?\w+[.)]/.test([...element.querySelectorAll("span")].find(isWordMarker)?.textContent ?? "") ? "ol" : "ul");
  return element.matches("ul, ol") ? [...around, element.localName] : around;
}

/** @param {HTMLElement} chip */
function chipHTML({ dataset: { field, fallback, format } }) {
  return make("span", { "data-field": field, "data-fallback": fallback || undefined, "data-format": format || undefined }).outerHTML;
}

/**
 * @param {Node} root
 * @param {boolean} pasted
 */
function readLines(root, pasted) {
  /** @type {Line[]} */
  const lines = [];
  /** @type {Run[]} */
  let runs = [];
  /** @param {string[]} lists */
  const endLine = (lists) => {
    if (runs.some((run) => run.html !== lineBreak && run.html.trim())) lines.push({ lists: lists.slice(0, maxListDepth), runs });
    runs = [];
  };
  /** @type {(node: Node, marks: Marks, lists: string[]) => void} */
  const read = (node, marks, lists) => {
    if (node instanceof Text) runs.push({ ...marks, html: escapeHTML(node.data.replace(/[ \t\r\n]+/g, " ")) });
    if (!(node instanceof HTMLElement) || ignored.test(node.localName) || isWordMarker(node) || node.style.display === "none") return;
    if (node.dataset.field) return void runs.push({ ...marks, html: chipHTML(node) });
    if (node.localName === "br") return void runs.push({ html: lineBreak });
    if (node.matches("td, th")) runs.push({ html: " " });

    const [isLine, inside, innerMarks] = [startsLine.test(node.localName), listsOf(node, lists), marksOf(node, marks, pasted)];
    if (isLine) endLine(lists);
    const linesBefore = lines.length;
    for (const child of node.childNodes) read(child, innerMarks, inside);
    if (isLine) endLine(inside);
    // An empty line that someone typed stays. Word processors use them as margins.
    if (!pasted && node.localName === "p" && lines.length === linesBefore && node.querySelector("br")) lines.push({ lists: [], runs: [] });
  };
  for (const child of root.childNodes) read(child, {}, []);
  endLine([]);
  return lines;
}

/**
 * @param {Run[]} runs
 * @param {boolean} withLinks
 */
function writeRuns(runs, withLinks) {
  /** @type {Run[]} */
  const merged = [];
  for (const run of runs) {
    const last = merged.at(-1);
    const html = !last || /( |<br>)$/.test(last.html) ? run.html.replace(/^ /, "") : run.html;
    if (last && !last.bold === !run.bold && !last.italic === !run.italic && last.href === run.href) last.html += html;
    else if (html) merged.push({ ...run, html });
  }
  const written = merged.map(({ html, bold, italic, href }) => {
    const marked = `${bold ? "<strong>" : ""}${italic ? `<em>${html}</em>` : html}${bold ? "</strong>" : ""}`;
    return href && withLinks ? `<a href="${escapeHTML(href)}">${marked}</a>` : marked;
  });
  return written.join("").replace(/(<br>| )+$/, "");
}

/** @param {Line[]} lines */
function writeLines(lines) {
  let html = "";
  /** @type {string[]} */
  const open = [];
  for (const { lists, runs } of [...lines, { lists: [], runs: null }]) {
    // Only the innermost list must be of the item's kind: Word does not say what the outer ones are.
    while (open.length > lists.length || (open.length > 0 && open.length === lists.length && open.at(-1) !== lists.at(-1))) html += `</li></${open.pop()}>`;
    if (lists.length > 0 && open.length === lists.length) html += "</li><li>";
    for (const list of lists.slice(open.length)) html += `<${list}><li>`;
    open.push(...lists.slice(open.length));
    if (runs) html += lists.length > 0 ? writeRuns(runs, true) : `<p>${writeRuns(runs, true)}</p>`;
  }
  return html;
}

/**
 * clean returns the rich text in a node, or "" if it shows nothing.
 * @param {Node} root
 * @param {{rich: boolean, pasted?: boolean}} options Text that is not rich has no paragraphs, lists or links.
 */
export function clean(root, { rich, pasted = false }) {
  const lines = readLines(root, pasted);
  if (lines.every((line) => line.runs.length === 0)) return "";
  return rich ? writeLines(lines) : lines.map((line) => writeRuns(line.runs, false)).join(lineBreak);
}

/**
 * show puts rich text into an editable element, with its fields as chips.
 * @param {HTMLElement} element
 * @param {string} html
 * @param {boolean} rich
 */
export function show(element, html, rich) {
  const cleaned = html && clean(parseHTML(html).body, { rich });
  element.innerHTML = rich ? (cleaned || "<p></p>").replaceAll("<p></p>", "<p><br></p>") : cleaned;
  element.classList.toggle("blank", !cleaned);
  for (const chip of element.querySelectorAll("span")) {
    const { field = "", fallback } = chip.dataset;
    chip.contentEditable = "false";
    chip.append(fieldLabel(field), fallback ? make("small", {}, fallback) : "");
  }
}
