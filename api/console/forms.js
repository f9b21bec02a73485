// Fields, forms and dialogs.

import { Problem } from "./api.js";
import { h, show } from "./dom.js";
import { button, failure } from "./widgets.js";

/** @import { Attributes, Child } from "./dom.js" */

/**
 * @param {string} label
 * @param {string} name
 * @param {Attributes} [attributes]
 */
export function field(label, name, attributes) {
  return h("label", {}, h("span", {}, label), h("input", { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes }));
}

/** @param {Child[]} children */
export const fields = (...children) => h("div", { class: "fields" }, ...children);

/** @param {string} label */
export const submit = (label) => h("button", { class: "primary" }, label);

/**
 * The fields that are filled in.
 * @param {HTMLFormElement} element
 * @returns {Record<string, string>}
 */
export function values(element) {
  return Object.fromEntries([...new FormData(element)].flatMap(([name, value]) => (value && typeof value === "string" ? [[name, value]] : [])));
}

/**
 * A form that runs one action at a time. It shows a failure above the buttons, and moves to the field at fault.
 * @param {(values: Record<string, string>) => unknown} action
 * @param {Child[]} content
 * @param {Child[]} buttons
 */
export function form(action, content, ...buttons) {
  const trouble = h("div");
  const element = h("form", {}, ...content, trouble, h("div", { class: "buttons" }, ...buttons));
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    show(trouble);
    try {
      await action(values(element));
    } catch (error) {
      show(trouble, failure(error));
      const atFault = error instanceof Problem && element.elements.namedItem(error.field ?? "");
      if (atFault instanceof HTMLElement) atFault.focus();
    }
    element.ariaBusy = null;
  };
  element.oninput = () => show(trouble);
  return element;
}

/**
 * Opens a form as a dialog, which closes when the action succeeds.
 * @param {string} title
 * @param {(values: Record<string, string>) => Promise<unknown>} action
 * @param {Child[]} content
 * @param {HTMLButtonElement} confirm
 */
export function dialog(title, action, content, confirm) {
  const close = () => element.close();
  const body = form((filled) => action(filled).then(close), content, button("Cancel", close), confirm);
  /** @type {HTMLDialogElement} */
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, h("h2", {}, title), body);
  document.body.append(element);
  element.showModal();
  return body;
}
