// data-preview, on a form: show the mail that it would give, as it is typed.
import { find } from "./dom.js";
import { ask, latest, valuesOf } from "./request.js";

for (const form of document.querySelectorAll("form")) {
  if (!form.dataset.preview) continue;
  const preview = latest(async () => {
    /** @type {import("./request.js").Answer<{html: string}>} */
    const { value: mail, message } = await ask(form.dataset.preview, valuesOf(form));
    const problem = find("#preview-problem", HTMLElement);
    problem.hidden = !message;
    problem.textContent = message ?? "";
    // The frame's document stays, and with it the policy that runs no script.
    const page = find("#preview", HTMLIFrameElement).contentDocument;
    if (mail && page) page.documentElement.innerHTML = mail.html;
  });
  form.addEventListener("input", () => preview.after(250));
}
