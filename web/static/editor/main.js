// The editor of a document. Without script the page is a plain form.
import { noteEdit, saveHasFailed, saveNow } from "./autosave.js";
import { closest, find, findAll } from "../dom.js";
import { form, input, shownFormat, shownVariant, showVariant } from "./form.js";
import "./designs.js";
import { refreshPreview, sendTest } from "./preview.js";
import "./source.js";

// These controls steer the preview and the test, and are no part of the document.
const notSaved = ["variant", "reader", "new_language"];

form.addEventListener("input", ({ target }) => {
  const control = closest(target, "[name]");
  const name = control?.getAttribute("name");
  if (!name || name === "test_to" || name === "device") return;
  if (name === "variant") showVariant(shownVariant());
  form.dataset.format = shownFormat();
  if (form.dataset.untitled) find("h1", HTMLElement).textContent = input("name").value || input("subject").value || form.dataset.untitled;
  refreshPreview(name === "reader" || shownFormat() === "blocks" ? 600 : 200, name === "reader" && input("reader").value !== "");
  if (!notSaved.includes(name)) noteEdit();
});

// The window hears last, once the size of the files has been checked.
addEventListener("change", ({ target }) => {
  const attach = document.getElementById("attach");
  if (attach && closest(target, "[name=attachments]")) form.requestSubmit(attach);
});

// Whoever was signed out comes back from signing in in another tab.
addEventListener("focus", () => {
  if (!saveHasFailed()) return;
  saveNow();
  refreshPreview(0);
});

document.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "s") {
    event.preventDefault();
    if ("autosave" in form.dataset) saveNow();
    else find(".primary[form=editor]", HTMLElement).click();
  } else if (event.key === "Enter" && closest(event.target, "#editor input:not([type=file])")) {
    event.preventDefault(); // Enter would press the form's first button.
    if (closest(event.target, "[name=test_to]")) sendTest.click();
  }
});

for (const element of findAll("[data-needs-script]")) element.hidden = false;
for (const element of findAll("[data-without-script]")) element.hidden = true;
saveNow(); // After a refused file, the text is still to be saved.
refreshPreview(0); // It also names unknown fields.

// A refusal may be about a language other than the one shown.
const refused = closest(form.querySelector("[data-variant] [aria-invalid=true]"), "[data-variant]");
showVariant(Number(refused?.dataset.variant ?? shownVariant()));
