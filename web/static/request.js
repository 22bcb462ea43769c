// Requests from a page to Postlane.
import { texts } from "./dom.js";

/**
 * An answer: its value, or else why there is none. Status 0 stands for no usable answer.
 * @template T
 * @typedef {{status: number, value?: T, message?: string, field?: string}} Answer
 */

/**
 * ask gets an address, or posts a body to it.
 * @template T
 * @param {string | undefined} url
 * @param {FormData | URLSearchParams} [body]
 * @returns {Promise<Answer<T>>}
 */
export async function ask(url, body) {
  try {
    const response = await fetch(url ?? "", { method: body ? "POST" : "GET", body, headers: { Accept: "application/json" } });
    const value = await response.json();
    return response.ok ? { status: response.status, value } : { status: response.status, message: value.message, field: value.field };
  } catch {
    return { status: 0, message: texts().unreachable };
  }
}

/**
 * askHTML is ask for a page, or a part of one.
 * @param {string | undefined} url
 * @param {FormData} [body]
 * @returns {Promise<Answer<string>>}
 */
export async function askHTML(url, body) {
  try {
    const response = await fetch(url ?? "", { method: body ? "POST" : "GET", body, headers: { "X-Requested-With": "fetch" } });
    const { ok, status } = response;
    if (ok) return { status, value: await response.text() };
    return { status, message: { 403: texts().signedOut, 404: texts().gone }[status] ?? texts().unreachable };
  } catch {
    return { status: 0, message: texts().unreachable };
  }
}

/**
 * valuesOf returns a form's values, without its files.
 * @param {HTMLFormElement} form
 */
export function valuesOf(form) {
  const values = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (typeof value === "string") values.append(name, value);
  return values;
}

/**
 * latest runs work after a pause in typing, one run at a time, and once more
 * if it was asked for meanwhile.
 * @param {() => Promise<void>} work
 */
export function latest(work) {
  let timer = 0;
  let running = Promise.resolve();
  let queued = false;
  const run = () => {
    if (queued) return;
    queued = true;
    running = running.then(() => {
      queued = false;
      return work();
    });
  };
  return {
    /** @param {number} milliseconds */
    after(milliseconds) {
      clearTimeout(timer);
      timer = setTimeout(run, milliseconds);
    },
    /** @param {boolean} runFirst */
    settle(runFirst) {
      clearTimeout(timer);
      if (runFirst) run();
      return running;
    },
  };
}
