// One task: its editor, Run and Check.

import { CodeCell } from "./code-cell.js";
import { Console } from "./console.js";
import { MAIN_BUTTON, button, element, row } from "./elements.js";
import { feedback } from "./feedback.js";
import { Cancelled, Halted } from "./python.js";
import { codeKey, scoreKey } from "./records.js";
import { load, save } from "./storage.js";

const SILENT = "It ran, and printed nothing. Add a print(...) to see a value, or press Check.";

export class Task {
  #work;
  #onScore;
  #output = new Console();

  constructor(work, { task, points, source }, onScore) {
    this.#work = work;
    this.#onScore = onScore;
    this.name = task;
    this.points = points;
    const run = () => this.#output.run(work.toRun(this.code()), SILENT);
    const check = () => this.#output.perform((python) => this.check(python));
    this.cell = new CodeCell({
      key: codeKey(work.name, task),
      starter: source,
      label: `Your code for ${task}`,
      shortcuts: { "Shift-Enter": run, "Mod-Enter": check },
      onChange: () => this.#changed(),
    });
    const controls = row(
      button("Check", check, { ...MAIN_BUTTON, title: "Ctrl+Enter, or Command+Enter" }),
      button("Run", run, { title: "Shift+Enter" }),
      this.cell.resetButton,
    );
    const parts = [this.cell.element, controls, this.#output.element];
    this.element = element("div", { class: "course-widget", id: `task-${task}` }, ...parts);
  }

  /** The points of the latest check. */
  get score() {
    return Math.min(load(scoreKey(this.#work.name, this.name)) ?? 0, this.points);
  }

  code() {
    return { label: `the cell of ${this.name}`, source: this.cell.source };
  }

  /** Have Python mark the task. Show the mark, keep its points, and return it. */
  async check(python) {
    const { source } = this.code();
    const which = { assignment: this.#work.name, task: this.name };
    const mark = await python("check", { ...which, cells: this.#work.code() }).catch((error) => {
      if (error instanceof Cancelled || !(error instanceof Halted)) throw error;
      return python("stopped", { ...which, reason: error.message });
    });
    this.#output.clear();
    this.#output.show(feedback(mark));
    if (source !== this.cell.source) this.#output.markStale();
    this.#keep(mark.score);
    return mark;
  }

  #changed() {
    this.#output.markStale();
    if (!this.cell.isEdited) this.#keep(null);
  }

  #keep(score) {
    save(scoreKey(this.#work.name, this.name), score);
    this.#onScore();
  }
}
