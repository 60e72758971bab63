// The top of an assignment: how to work here, the score so far, download and upload.

import { Console } from "./console.js";
import { button, element, outOf, row } from "./elements.js";
import { download, upload } from "./notebook-file.js";
import { isAvailable, onChangeElsewhere } from "./storage.js";

const HOW =
  " Write in the editors below. Check marks a task, and Run shows what your code prints." +
  " The other cells run by themselves. ";
const SAVED = "Your work is saved as you type, in this browser only.";
const NOT_SAVED = "This browser refuses to save your work: download your notebook before you leave.";

export class Toolbar {
  #work;
  #score = element("span", { class: "course-score" });

  constructor(work) {
    this.#work = work;
    const output = new Console();
    const chooser = element("input", { type: "file", accept: ".ipynb", hidden: "" });
    chooser.addEventListener("change", async () => {
      const [file] = chooser.files;
      if (file) await output.perform((python) => upload(work, file, python, output));
      chooser.value = ""; // so that the same file can be chosen again
    });
    const title = element("strong", {}, "Do this assignment here, with nothing to install.");
    this.element = element(
      "div",
      { class: "course-widget course-panel", id: "course-toolbar" },
      element("p", {}, title, HOW, isAvailable() ? SAVED : element("strong", {}, NOT_SAVED)),
      row(
        button("Download my notebook", () => download(work)),
        button("Upload a notebook", () => chooser.click()),
        chooser,
        this.#score,
      ),
      output.element,
    );
    onChangeElsewhere(() => this.showScore());
  }

  showScore() {
    this.#score.textContent = `${outOf(this.#work.score, this.#work.points)} points so far`;
  }
}
