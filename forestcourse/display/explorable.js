// One listener serves every explorable, including those that JupyterLab adds later.
window.showCourseFrame ??= (event) => {
  const explorable = event.target.closest(".course-explorable");
  if (!explorable) return;
  let frame = 0;
  for (const slider of explorable.querySelectorAll("input")) {
    const names = JSON.parse(slider.dataset.names);
    slider.setAttribute("aria-valuetext", names[slider.value]);
    slider.previousElementSibling.textContent = names[slider.value];
    frame = frame * names.length + slider.valueAsNumber;
  }
  for (const list of explorable.querySelectorAll(".frames, .captions")) {
    [...list.children].forEach((child, at) => (child.hidden = at !== frame));
  }
};
document.addEventListener("input", window.showCourseFrame);

// JupyterLab would take these keys to fold the section or to leave the cell. It may have the rest.
window.keepCourseKeys ??= (event) => {
  const movesSlider = /^(Arrow|Page|Home$|End$)/.test(event.key);
  if (movesSlider && event.target.matches?.(".course-explorable input")) event.stopPropagation();
};
window.addEventListener("keydown", window.keepCourseKeys, { capture: true });
