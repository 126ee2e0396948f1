// Finds the elements of `site/index.html`, and shows messages in it.

import { messageOf, sentence } from "../core/errors.js";

const MESSAGE_MS = 5000;

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Found;
}

export function all<Found extends HTMLElement = HTMLElement>(selector: string): Found[] {
  return [...document.querySelectorAll<Found>(selector)];
}

/** Leaves an attribute alone if it has the value, since a screen reader may speak each change. */
export function setAttribute(target: Element, name: string, value: string | boolean) {
  if (target.getAttribute(name) !== `${value}`) target.setAttribute(name, `${value}`);
}

/** Says something through a screen reader only. */
export function announce(text: string) {
  byId("announcer").textContent = text;
}

let messageTimer: ReturnType<typeof setTimeout> | undefined;

export function dismissMessage() {
  clearTimeout(messageTimer);
  byId("message").hidden = true;
}

/** An error stays until it is dismissed. */
export function showMessage(text: string, isError = false) {
  dismissMessage();
  byId("message-text").textContent = sentence(text);
  byId("message").classList.toggle("is-error", isError);
  byId("message").hidden = false;
  announce(text);
  if (!isError) messageTimer = setTimeout(dismissMessage, MESSAGE_MS);
}

export function showError(error: unknown) {
  showMessage(messageOf(error), true);
}
