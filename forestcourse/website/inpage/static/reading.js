// In a lesson: remember that it was read, and how its quizzes went.

import { element } from "./elements.js";
import { quizKey, readKey } from "./records.js";
import { load, onChangeElsewhere, save } from "./storage.js";

export function followReading(lesson) {
  addReadBox(readKey(lesson));
  for (const option of document.querySelectorAll(".course-quiz details[name]")) {
    option.addEventListener("toggle", () => option.open && recordAnswer(option));
  }
}

/** A box at the end of the lesson, which ticks itself when the reader first gets there. */
function addReadBox(key) {
  const box = element("input", { type: "checkbox" });
  const show = () => (box.checked = load(key) === true);
  box.addEventListener("change", () => save(key, box.checked));
  const label = element("label", { class: "course-read" }, box, "I have read this lesson");
  document.querySelector("article.bd-article").append(label);

  new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting) && load(key) === null) save(key, true);
    show();
  }).observe(label);
  onChangeElsewhere(show);
}

function recordAnswer(option) {
  const key = quizKey(option.getAttribute("name"));
  const isRight = option.classList.contains("right");
  const before = load(key) ?? { rightFirstTime: isRight, solved: false };
  save(key, { ...before, solved: before.solved || isRight });
}
