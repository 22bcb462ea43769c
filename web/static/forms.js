// Shows a sign-up form beside its settings, as they are typed.
import { find } from "./dom.js";
import { askHTML, latest } from "./request.js";

const settings = find("#settings", HTMLFormElement);
const frame = find("#preview", HTMLIFrameElement);

const preview = latest(async () => {
  const { value: html } = await askHTML(frame.dataset.url, new FormData(settings));
  if (html) frame.srcdoc = html;
  frame.hidden = !html;
});

settings.addEventListener("input", () => preview.after(250));
addEventListener("message", ({ source, data }) => {
  if (source === frame.contentWindow) frame.height = data.postlaneHeight;
});
preview.after(0);
