// Cells that belong to no task: the reader's helpers and experiments, the extra cells of an uploaded
// notebook, and answers to tasks that this edition of the book no longer has.

import { CodeCell } from "./code-cell.js";
import { Console } from "./console.js";
import { MAIN_BUTTON, QUIET_BUTTON, button, element, note, row } from "./elements.js";
import { codeKey } from "./records.js";
import { namesUnder, onChangeElsewhere } from "./storage.js";

const OWN = "own-"; // no task has a hyphen in its name
const ABOUT = " Every task can use what you define in them, and they are part of your download.";

export class OwnCells {
  #work;
  #cells = new Map();
  #list = element("div");

  constructor(work) {
    this.#work = work;
    this.element = element(
      "div",
      { class: "course-widget", id: "course-own-cells" },
      element("p", {}, element("strong", {}, "Your own cells."), ABOUT),
      this.#list,
      row(button("Add a cell", () => this.add("").focus())),
    );
    this.#showStored();
    onChangeElsewhere(() => this.#showStored());
  }

  code() {
    const all = [...this.#cells.keys()].map((name) => this.#codeOf(name));
    return all.filter(({ source }) => source.trim());
  }

  add(source) {
    // Names sort by age, and two tabs never choose the same one.
    const name = `${OWN}${Date.now()}-${String(this.#cells.size).padStart(4, "0")}`;
    const cell = this.#show(name);
    cell.source = source;
    return cell;
  }

  #codeOf(name) {
    const number = [...this.#cells.keys()].indexOf(name) + 1;
    return { label: `your own cell ${number}`, source: this.#cells.get(name).source };
  }

  #showStored() {
    const tasks = this.#work.cells.map(({ task }) => task);
    for (const name of namesUnder(codeKey(this.#work.name))) {
      if (!tasks.includes(name) && !this.#cells.has(name)) this.#show(name);
    }
  }

  #show(name) {
    const output = new Console();
    const run = () => output.run(this.#work.toRun(this.#codeOf(name)));
    const box = element("div", { class: "course-own-cell" });
    const cell = new CodeCell({
      key: codeKey(this.#work.name, name),
      starter: "",
      label: "Your own code",
      shortcuts: { "Shift-Enter": run, "Mod-Enter": run },
      onChange() {
        output.markStale();
        if (cell.isEdited) box.hidden = false;
      },
    });
    const remove = () => {
      if (cell.source.trim() && !confirm("Delete this cell and its code?")) return;
      cell.source = "";
      box.hidden = true;
    };
    if (!name.startsWith(OWN)) {
      box.append(note(`Your answer to ${name}, a task that this edition no longer has.`));
    }
    const controls = row(button("Run", run, MAIN_BUTTON), button("Delete", remove, QUIET_BUTTON));
    box.append(cell.element, controls, output.element);
    this.#list.append(box);
    this.#cells.set(name, cell);
    return cell;
  }
}
