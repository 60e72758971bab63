// Show a mark that Python's checker gave. Nothing is judged here.

import { element } from "./elements.js";

export function feedback(mark) {
  const rows = mark.rows.flatMap(({ label, text, isProse }) => [
    element("dt", {}, label),
    isProse ? element("dd", {}, ...prose(text)) : element("dd", { class: "course-value" }, text),
  ]);
  return element(
    "div",
    { class: `course-mark course-${mark.outcome}` },
    element("p", { class: "course-headline" }, mark.headline),
    ...(rows.length ? [element("dl", {}, ...rows)] : []),
  );
}

/** Text in which `this` is code. */
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));
}
