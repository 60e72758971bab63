// Make elements. A string among the children is always text, never markup.

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function button(label, onClick, attributes = {}) {
  const made = element("button", { type: "button", class: "course-button", ...attributes }, label);
  made.addEventListener("click", onClick);
  return made;
}

export const MAIN_BUTTON = { class: "course-button course-main" };
export const QUIET_BUTTON = { class: "course-button course-quiet" };

export function row(...children) {
  return element("div", { class: "course-row" }, ...children);
}

export function note(...children) {
  return element("p", { class: "course-note" }, ...children);
}

export function outOf(score, points) {
  return `${Number(score.toFixed(2))} of ${points}`;
}
