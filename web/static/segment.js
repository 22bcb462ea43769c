// Keeps a segment's form and its count in step with its rule. The server writes
// all their HTML; this only fetches it.
import { closest, find, findAll, parseHTML } from "./dom.js";
import { askHTML, latest } from "./request.js";

const form = find("#segment", HTMLFormElement);
const count = find("#count", HTMLElement);

/**
 * query reads each control, since FormData leaves out disabled ones, and a viewer's all are.
 * @param {string[][]} more
 */
function query(...more) {
  const controls = /** @type {HTMLInputElement[]} */ (findAll(":is(input, select)[name]", form));
  return String(new URLSearchParams([...controls.map(({ name, value }) => [name, value]), ...more]));
}

const counter = latest(async () => {
  const sent = query();
  const { value: html, message = "" } = await askHTML(`${count.dataset.url}?${sent}`);
  if (sent !== query()) return recount();
  if (html) count.innerHTML = html;
  else count.textContent = message;
  count.ariaBusy = null;
});

function recount() {
  count.ariaBusy = "true";
  counter.after(200);
}

let redraws = 0;

/** @param {string[][]} more */
async function redraw(...more) {
  const [turn, sent] = [++redraws, query(...more)];
  const { value: html, message = "" } = await askHTML(`${form.action}?${sent}`);
  if (turn !== redraws) return;
  if (!html) return count.replaceChildren(message);
  // An answer shows the form as it was sent, so ask again if anything was typed meanwhile.
  if (sent !== query(...more)) return redraw(...more);
  const fresh = parseHTML(html);
  const focused = document.activeElement;
  const twin = fresh.getElementById(focused?.id ?? "");
  find("#rule", HTMLElement).replaceWith(find("#rule", HTMLElement, fresh));
  // The input that is being typed in stays, with its caret and any half-typed date.
  const isTyping = focused instanceof HTMLInputElement && focused.name === "value";
  if (isTyping && twin instanceof HTMLInputElement && twin.type === focused.type && twin.value === focused.value) twin.replaceWith(focused);
  document.getElementById(focused?.id || "add-0")?.focus();
  recount();
}

form.addEventListener("input", ({ target }) => {
  if (closest(target, "#match-0, [name=subject], [name=operator]")) redraw();
  else if (!closest(target, "[name=name]")) recount();
});
form.addEventListener("submit", (event) => {
  if (!(event.submitter instanceof HTMLButtonElement) || event.submitter.name !== "edit") return;
  event.preventDefault();
  redraw(["edit", event.submitter.value]);
});
recount();
