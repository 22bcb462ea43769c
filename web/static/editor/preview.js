// The live preview, and test mails.
import { find, findAll, icon, make, say } from "../dom.js";
import { form, showVariant } from "./form.js";
import { ask, latest, valuesOf } from "../request.js";

/** @typedef {{text: string, block: string, stops: boolean}} Finding */
/** @typedef {{from: string, subject: string, preheader: string, html: string, text: string, variant: number, message: string, block: string, findings: Finding[] | null, has_mailchimp_tags: boolean}} Mail */

const card = find("#preview", HTMLElement);
const frame = find("iframe", HTMLIFrameElement, card);

// The frame is sandboxed without scripts, so a template's HTML is inert in it.
const frameLoaded = new Promise((resolve) => {
  if (frame.contentDocument?.readyState === "complete" && frame.contentDocument.URL !== "about:blank") resolve(null);
  frame.addEventListener("load", resolve);
});

/** @param {Finding} finding */
function drawFinding({ text, block, stops }) {
  const words = block ? make("button", { type: "button", "data-block": block }, text) : text;
  return make("li", { class: stops ? "bad" : "warn" }, icon(stops ? "ban" : "alert"), words);
}

// A newly chosen reader decides the language: the server picks it when none is sent.
let readerIsNew = false;

const preview = latest(async () => {
  const followsReader = readerIsNew;
  const values = valuesOf(form);
  if (followsReader) values.delete("variant");
  /** @type {import("../request.js").Answer<Mail>} */
  const { value: mail, message = mail?.message } = await ask(form.dataset.preview, values);
  if (mail && followsReader && readerIsNew && !message) showVariant(mail.variant);
  for (const fault of findAll("[data-part=fault]")) {
    fault.hidden = !message;
    fault.textContent = message ?? "";
    fault.dataset.block = mail?.block ?? "";
  }
  if (mail) find("#findings ul", HTMLElement).replaceChildren(...(mail.findings ?? []).map(drawFinding));
  if (mail) find("#mailchimp", HTMLElement).hidden = !mail.has_mailchimp_tags;
  card.classList.toggle("outdated", !mail?.html);
  if (!mail?.html) return; // The last good preview stays, dimmed, while a tag is half typed.
  for (const part of /** @type {const} */ (["from", "subject", "preheader", "text"])) {
    find(`[data-part=${part}]`, HTMLElement, card).textContent = mail[part];
  }
  await frameLoaded;
  const page = frame.contentDocument;
  if (!page) return;
  page.documentElement.innerHTML = mail.html;
  page.head.prepend(make("base", { target: "_blank" }));
});

/**
 * @param {number} milliseconds How long to wait for more typing.
 * @param {boolean} [forNewReader]
 */
export function refreshPreview(milliseconds, forNewReader = false) {
  readerIsNew = forNewReader;
  preview.after(milliseconds);
}

export const sendTest = find("#send-test", HTMLButtonElement);

sendTest.addEventListener("click", async (event) => {
  event.preventDefault();
  const state = find("#test-state", HTMLElement);
  say(state, ""); // The relay may take some seconds, and the last test's result is not this one's.
  sendTest.disabled = true;
  sendTest.classList.add("working");
  /** @type {import("../request.js").Answer<{message: string}>} */
  const answer = await ask(sendTest.formAction, valuesOf(form));
  say(state, answer.value?.message ?? answer.message, answer.value ? "good" : "bad");
  sendTest.disabled = false;
  sendTest.classList.remove("working");
});
