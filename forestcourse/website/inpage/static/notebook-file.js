// Carry work between the page and a notebook file.

import { element } from "./elements.js";

const LARGEST_FILE = 50 * 2 ** 20; // as in grader/mark/notebook_file.py

/** Needs no Python, so that work can be rescued whatever else has failed. */
export function download(work) {
  const notebook = structuredClone(work.notebook);
  const codeCells = notebook.cells.filter((cell) => cell.cell_type === "code");
  work.cells.forEach(({ task }, number) => {
    if (task) codeCells[number].source = work.tasks.get(task).cell.source;
  });
  const ownCells = work.ownCells.code().map(({ source }, at) => codeCell(`own-${at + 1}`, source));
  // Where the page runs them: after the tasks, and before the total.
  const total = codeCells[work.cells.findLastIndex(({ role }) => role === "total")];
  notebook.cells.splice(total ? notebook.cells.indexOf(total) : Infinity, 0, ...ownCells);
  notebook.cells.unshift(codeCell("install", work.firstCell));

  const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
  element("a", { href: URL.createObjectURL(file), download: `${work.name}.ipynb` }).click();
}

function codeCell(id, source) {
  return { cell_type: "code", id, metadata: {}, source, outputs: [], execution_count: null };
}

export async function upload(work, file, python, output) {
  const refuse = (reason) => output.showProblem(`${file.name}: ${reason} Nothing was changed.`);
  if (file.size > LARGEST_FILE) return refuse("The file is over 50 MB. Clear its outputs.");
  const details = { assignment: work.name, cells: work.cells, content: await base64(file) };
  const found = await python("take_apart", details);
  if (found.problem) return refuse(found.problem);

  const changes = Object.entries(found.tasks)
    .map(([name, source]) => ({ name, source, cell: work.tasks.get(name).cell }))
    .filter(({ cell, source }) => cell.source.trim() !== source.trim());
  const replaced = changes.filter(({ cell }) => cell.isEdited).map(({ name }) => name);
  const question = `Replace your work in this page on ${replaced.join(", ")} with ${file.name}'s?`;
  if (replaced.length && !confirm(question)) return refuse("You kept your work.");

  const present = [{ source: work.firstCell }, ...work.notebook.cells, ...work.ownCells.code()];
  const known = present.map(({ source }) => source.trim());
  const extras = found.extras.filter((source) => !known.includes(source.trim()));
  for (const { cell, source } of changes) cell.source = source;
  for (const source of extras) work.ownCells.add(source);
  output.show(element("p", {}, summary(file, changes, extras)));
}

function summary(file, changes, extras) {
  if (!changes.length && !extras.length) return `${file.name} has no work that is not here already.`;
  const taken = changes.map(({ name }) => name);
  if (extras.length) taken.push(`${extras.length} of your own cells (at the end of the page)`);
  return `Taken from ${file.name}: ${taken.join(", ")}. Check the tasks to count their points.`;
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
