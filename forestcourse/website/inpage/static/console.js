// The space under a cell: what Python is doing, a way to stop it, and what came out.

import { button, element, row } from "./elements.js";
import { Halted, callPython } from "./python.js";

export class Console {
  #controller = null; // of the action under way
  #bar = element("progress", { "aria-label": "Loading Python" });
  #doing = element("span", { role: "status" });
  #busy = row(
    button("Stop", () => this.#controller?.abort()),
    this.#doing,
    this.#bar,
  );
  #results = element("div", { class: "course-results", "aria-live": "polite" });
  #printed = null;

  constructor() {
    this.#busy.hidden = true;
    this.element = element("div", { class: "course-console" }, this.#busy, this.#results);
  }

  /** Carry out `action`, which is given a function that calls Python. One at a time. */
  async perform(action) {
    if (this.#controller) return;
    this.#controller = new AbortController();
    this.clear();
    this.#say("Waiting for Python…");
    this.#busy.hidden = false;
    this.element.setAttribute("aria-busy", "true");
    const watcher = {
      signal: this.#controller.signal,
      loading: (share) => this.#loading(share),
      running: () => this.#say("Running…"),
      print: (text) => this.#print(text),
    };
    try {
      await action((job, details) => callPython(job, details, watcher));
    } catch (error) {
      if (!(error instanceof Halted)) throw error;
      this.showProblem(error.message);
    } finally {
      this.#controller = null;
      this.#busy.hidden = true;
      this.element.removeAttribute("aria-busy");
    }
  }

  /** Run a cell and show what it prints. `ifSilent` is said if that is nothing. */
  run(details, ifSilent = "It ran, and printed nothing.") {
    return this.perform(async (python) => {
      const { error, troubles } = await python("run", details);
      if (error) this.show(output(error, "course-printed course-error"));
      else if (!this.#printed) this.show(element("p", {}, ifSilent));
      if (error) troubles.forEach((trouble) => this.showProblem(trouble));
    });
  }

  show(...children) {
    this.#results.append(...children);
  }

  showProblem(text) {
    this.show(element("p", { class: "course-error" }, text));
  }

  clear() {
    this.#printed = null;
    this.#results.replaceChildren();
    this.#results.classList.remove("course-stale");
  }

  /** The code has changed since these results. */
  markStale() {
    this.#results.classList.add("course-stale");
  }

  #say(text) {
    if (this.#doing.textContent !== text) this.#doing.textContent = text;
    this.#bar.hidden = true;
  }

  #loading(share) {
    this.#say(share < 1 ? "Loading Python…" : "Starting Python…");
    this.#bar.hidden = false;
    if (share < 1) this.#bar.value = share;
    else this.#bar.removeAttribute("value");
  }

  #print(text) {
    if (!this.#printed) {
      this.#printed = output("", "course-printed");
      this.show(this.#printed);
    }
    this.#printed.append(text);
  }
}

function output(text, classes) {
  return element("pre", { class: classes, tabindex: "0" }, text);
}
