// The live parts of the tables of contacts and segments.
import { closest, find, findAll } from "./dom.js";
import { askHTML } from "./request.js";

// Enter on a tick goes to the bulk actions, which Tab reaches only after the last row.
findAll(".pickable table")[0]?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !closest(event.target, "[type=checkbox]")) return;
  event.preventDefault();
  find("#change", HTMLElement).focus();
});

// The question before a deletion says so when it reaches beyond the page. It is
// chosen at the click, since a refused form comes back with its box ticked.
for (const button of findAll("[data-confirm-everyone]")) {
  const { confirm: aboutTicked, confirmEveryone } = button.dataset;
  button.addEventListener("click", () => (button.dataset.confirm = document.querySelector("[name=everyone]:checked") ? confirmEveryone : aboutTicked));
}

// One count at a time, since each may scan all contacts.
for (const link of findAll("[data-count-url]")) link.textContent = (await askHTML(link.dataset.countUrl)).value ?? link.textContent;
