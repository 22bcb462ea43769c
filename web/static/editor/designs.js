// Saving a design or a section for the team to use again.
import { find, make, say } from "../dom.js";
import { shownBody, shownFormat } from "./form.js";
import { labelled, prompt } from "./prompt.js";
import { ask } from "../request.js";
import { settings, t } from "./settings.js";

/** @typedef {{id: number, name: string, body: string}} Saved */

/**
 * keep asks for a name, and saves a body under it.
 * @param {"design" | "section"} kind
 * @param {string} body
 * @param {(saved: Saved) => void} done
 */
export function keep(kind, body, done) {
  const name = make("input", { required: true, maxlength: 100 });
  prompt({
    title: t(`save_${kind}`),
    fields: [labelled(t("name"), name)],
    action: t("save"),
    async accept() {
      /** @type {import("../request.js").Answer<Saved>} */
      const { value, message } = await ask(settings.designsURL, new URLSearchParams({ kind, name: name.value, format: shownFormat(), body }));
      if (value) done(value);
      return message;
    },
  });
}

find("#keep-design", HTMLElement).addEventListener("click", () => {
  keep("design", shownBody().value, ({ name }) => say(find("#keep-state", HTMLElement), t("design_saved", { Name: name }), "good"));
});
