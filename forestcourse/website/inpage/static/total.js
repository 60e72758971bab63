// The end of an assignment: check every task, and add up the points.

import { Console } from "./console.js";
import { MAIN_BUTTON, button, element, outOf, row } from "./elements.js";
import { download } from "./notebook-file.js";

export function totalPanel(work) {
  const output = new Console();
  const checkAll = async (python) => {
    const lines = element("ul", { class: "course-marks" });
    output.show(lines);
    for (const task of work.tasks.values()) {
      const { headline } = await task.check(python);
      lines.append(element("li", {}, element("a", { href: `#${task.element.id}` }, headline)));
    }
    const total = `Total: ${outOf(work.score, work.points)} points`;
    output.show(element("p", { class: "course-headline" }, total));
  };
  const controls = row(
    button("Check all tasks", () => output.perform(checkAll), MAIN_BUTTON),
    button("Download my notebook", () => download(work)),
  );
  return element("div", { class: "course-widget", id: "course-total" }, controls, output.element);
}
