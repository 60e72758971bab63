// Make a lesson's "Try it" cells editable and runnable.

import { CodeCell } from "./code-cell.js";
import { Console } from "./console.js";
import { MAIN_BUTTON, button, element, row } from "./elements.js";
import { codeKey } from "./records.js";

export function openTryIts(lesson) {
  document.querySelectorAll(".cell.tag_try-it").forEach((cell, number) => {
    openTryIt(cell, codeKey(lesson, `try-it-${number + 1}`));
  });
}

function openTryIt(cell, key) {
  const listing = cell.querySelector(".cell_input");
  const output = new Console();
  // The book's own output belongs to the book's own code, and gives way to the reader's.
  const hideBookOutput = () => cell.classList.add("course-has-run");
  const run = () => {
    hideBookOutput();
    output.run({ cell: { label: "this cell", source: code.source }, others: [] });
  };
  const code = new CodeCell({
    key,
    starter: listing.querySelector("pre").textContent.trimEnd(),
    label: "Python code to try",
    shortcuts: { "Shift-Enter": run, "Mod-Enter": run },
    onChange() {
      output.markStale();
      cell.classList.toggle("course-edited", code.isEdited);
    },
  });
  cell.classList.toggle("course-edited", code.isEdited);

  const controls = row(
    button("Run", run, { ...MAIN_BUTTON, title: "Shift+Enter" }),
    element("span", { class: "course-aside" }, "Change the code, and run it here."),
    code.resetButton,
  );
  listing.classList.add("course-replaced");
  listing.after(element("div", { class: "course-widget" }, code.element, controls, output.element));
}
