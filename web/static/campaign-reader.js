// Suggests contacts in the preview's "as" field. Without an answer, an address can still be typed in full.
import { find } from "./dom.js";
import { ask, latest } from "./request.js";

const input = find("#reader", HTMLInputElement);
let typed = "";

const suggest = latest(async () => {
  /** @type {import("./request.js").Answer<{email: string, name: string}[]>} */
  const { value: readers } = await ask(`${input.dataset.search}?${new URLSearchParams({ q: typed })}`);
  if (readers) input.list?.replaceChildren(...readers.map(({ email, name }) => new Option(name, email)));
});

input.addEventListener("focus", () => input.select());
input.addEventListener("focus", () => suggest.after(0), { once: true });
input.addEventListener("input", () => {
  typed = input.value;
  suggest.after(250);
});
