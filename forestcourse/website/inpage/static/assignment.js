// An assignment's page: put editors and buttons in the place of the notebook's cells.

import { Console } from "./console.js";
import { MAIN_BUTTON, button, element, row } from "./elements.js";
import { download } from "./notebook-file.js";
import { OwnCells } from "./own-cells.js";
import { Task } from "./task.js";
import { Toolbar } from "./toolbar.js";
import { totalPanel } from "./total.js";

/** The reader's notebook as it stands in the page. */
class Work {
  tasks = new Map();

  constructor({ name, notebook, cells, firstCell }) {
    this.name = name;
    this.notebook = notebook; // as handed out
    this.cells = cells; // its code cells: see `Cell` in assignments.py
    this.firstCell = firstCell; // of a download: it checks that the course is installed
    this.ownCells = new OwnCells(this);
  }

  get score() {
    return [...this.tasks.values()].reduce((total, task) => total + task.score, 0);
  }

  get points() {
    return [...this.tasks.values()].reduce((total, task) => total + task.points, 0);
  }

  /** The code that the checker runs, in order, as {label, source}. */
  code() {
    const needed = this.cells.filter(({ role }) => role === "given" || role === "task");
    const fromBook = needed.map(
      ({ task, source }, at) =>
        this.tasks.get(task)?.code() ?? { label: `given cell ${at + 1}`, source },
    );
    return [...fromBook, ...this.ownCells.code()];
  }

  /** What Python needs in order to run one cell, after all the others. */
  toRun(cell) {
    return { cell, others: this.code().filter(({ label }) => label !== cell.label) };
  }
}

export function openAssignment(assignment) {
  const work = new Work(assignment);
  const toolbar = new Toolbar(work);

  work.cells.forEach((cell, number) => {
    const shown = document.querySelector(`.cell.tag_inpage-${number}`);
    if (cell.role === "task") {
      const task = new Task(work, cell, () => toolbar.showScore());
      work.tasks.set(cell.task, task);
      replace(shown, task.element);
    } else if (cell.role === "check" || cell.role === "total") {
      shown?.classList.add("course-replaced");
    } else if (cell.role === "experiment") {
      shown?.append(experiment(work, cell));
    }
  });

  const last = work.cells.findLastIndex(({ role }) => role === "total");
  const ending = [totalPanel(work), work.ownCells.element];
  const totalCell = document.querySelector(`.cell.tag_inpage-${last}`);
  if (totalCell) totalCell.after(...ending);
  else document.querySelector("article.bd-article").append(...ending);

  document.querySelector(".course-standby").replaceWith(toolbar.element);
  // That link leads to the blank notebook, which would be easy to hand in by mistake.
  const blank = document.querySelector(".course-launch a[download][href$='.ipynb']");
  blank?.addEventListener("click", (event) => {
    event.preventDefault();
    download(work);
  });
  toolbar.showScore();
}

function replace(shown, widget) {
  shown.classList.add("course-replaced");
  shown.after(widget);
}

function experiment(work, { source }) {
  const output = new Console();
  const run = () => output.run(work.toRun({ label: "this cell", source }));
  const controls = row(button("Run", run, MAIN_BUTTON));
  return element("div", { class: "course-widget" }, controls, output.element);
}
