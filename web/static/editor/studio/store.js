// The design that is being edited, the selection, and their history.
import { locate, parse } from "./model.js";

/** @typedef {import("./model.js").Design} Design */
/** @typedef {{json: string, selected: string | undefined}} Snapshot */

/**
 * What happened. A "typed" change is on the canvas already, and an "adjusted"
 * one in the inspector, so neither is drawn again under the user's hands.
 * @typedef {"changed" | "typed" | "adjusted" | "selected" | "opened"} Cause
 */

const maxUndo = 200;
const typingPause = 1000; // Milliseconds after which typing starts another step of the history.

/** @type {((cause: Cause) => void)[]} */
const listeners = [];

/** @param {(cause: Cause) => void} listener */
export const subscribe = (listener) => listeners.push(listener);

/** @param {Cause} cause */
const tell = (cause) => listeners.forEach((listener) => listener(cause));

/** One language's design. It is kept in a field of the form, which saves it. */
export class Store {
  /** @type {Snapshot[]} */ past = [];
  /** @type {Snapshot[]} */ future = [];
  /** @type {string | undefined} */ selectedID;
  /** @type {number | undefined} The empty column of the selected section that was clicked. */ column;
  #field;
  #json;
  #lastEdit = { key: "", at: 0 };

  /** @param {HTMLTextAreaElement} field */
  constructor(field) {
    this.#field = field;
    this.design = parse(field.value);
    this.#json = field.value = JSON.stringify(this.design); // With its ids, by which the server names a block.
  }

  /** The selected item and its place. */
  get selection() {
    return locate(this.design, this.selectedID);
  }

  /** @param {string | undefined} id */
  select(id) {
    if (id === this.selectedID) return;
    this.selectedID = id;
    this.column = undefined;
    tell("selected");
  }

  /**
   * change applies an edit as one step of the history. Edits that have the same
   * key and follow each other closely share a step.
   * @param {(design: Design) => unknown} edit
   * @param {{cause?: Cause, key?: string, select?: string}} [options]
   */
  change(edit, { cause = "changed", key = "", select = this.selectedID } = {}) {
    const before = this.#snapshot();
    edit(this.design);
    const json = JSON.stringify(this.design);
    if (json === before.json) return;
    if (!key || key !== this.#lastEdit.key || Date.now() - this.#lastEdit.at > typingPause) this.past = [...this.past.slice(1 - maxUndo), before];
    this.#lastEdit = { key, at: Date.now() };
    this.future = [];
    this.#commit({ json, selected: select }, cause);
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  /**
   * @param {Snapshot[]} from
   * @param {Snapshot[]} to
   */
  #travel(from, to) {
    const snapshot = from.pop();
    if (!snapshot) return;
    to.push(this.#snapshot());
    this.design = parse(snapshot.json);
    this.#lastEdit.key = "";
    this.#commit(snapshot, "changed");
  }

  #snapshot() {
    return { json: this.#json, selected: this.selectedID };
  }

  /**
   * @param {Snapshot} snapshot
   * @param {Cause} cause
   */
  #commit({ json, selected }, cause) {
    this.#json = this.#field.value = json;
    this.selectedID = selected;
    this.column = undefined;
    this.#field.dispatchEvent(new Event("input", { bubbles: true }));
    tell(cause);
  }
}

/** @type {Store} The store of the language that is shown. */
export let store;

/** @param {Store} shown */
export function openStore(shown) {
  store = shown;
  tell("opened");
}
