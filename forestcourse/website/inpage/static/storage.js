// What this browser remembers. Each value has a key of its own, so that a tab which saves one
// thing never overwrites what another tab saved of something else.

import { element } from "./elements.js";

const PREFIX = "forestcourse/";
const REFUSED =
  "This browser refuses to save your work, so it will be gone when you leave the page. " +
  "Download your notebook, or copy your code, to keep it.";

const unsaved = new Map(); // what the browser refused, kept for as long as the page is open
const listeners = [];
let warning = null;

export function load(key) {
  if (unsaved.has(key)) return unsaved.get(key);
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

/** Store a value, or forget it if it is null. Return whether the browser agreed. */
export function save(key, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
  return !unsaved.has(key);
}

/** The rest of every key that starts with `start`, in order. */
export function namesUnder(start) {
  const keys = new Set([...storedKeys(), ...unsaved.keys()]);
  return [...keys]
    .filter((key) => key.startsWith(start) && load(key) !== null)
    .map((key) => key.slice(start.length))
    .sort();
}

function storedKeys() {
  try {
    const ours = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return ours.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

export function isAvailable() {
  const available = save("probe", true);
  save("probe", null);
  unsaved.delete("probe");
  return available;
}

/** Like `save`, for code: a warning stays on screen for as long as any of it is unsaved. */
export function saveCode(key, value) {
  save(key, value);
  if (hasUnsavedCode()) {
    warning ??= element("p", { class: "course-refused", role: "alert" }, REFUSED);
    if (!warning.isConnected) document.body.append(warning);
  } else {
    warning?.remove();
  }
}

function hasUnsavedCode() {
  return [...unsaved.values()].some((value) => value?.source !== undefined);
}

/** Call `listener` whenever another tab may have changed something. */
export function onChangeElsewhere(listener) {
  listeners.push(listener);
}

function announce() {
  for (const listener of listeners) listener();
}

addEventListener("storage", announce);
// A page that the Back button revives has missed the events of the meantime.
addEventListener("pageshow", (event) => event.persisted && announce());
addEventListener("beforeunload", (event) => hasUnsavedCode() && event.preventDefault());
