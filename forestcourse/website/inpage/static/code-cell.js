// An editor whose text is saved as it is typed, and kept in step with other tabs.

import { createEditor } from "./editor.js";
import { QUIET_BUTTON, button, element, note } from "./elements.js";
import { load, onChangeElsewhere, saveCode } from "./storage.js";

const OUTDATED =
  "The book's starting code has changed since you wrote this. " +
  "Your version is kept; Reset brings the new one.";

export class CodeCell {
  #key;
  #editor;
  #onChange;
  #outdated = note(OUTDATED);

  constructor({ key, starter, label, shortcuts, onChange }) {
    this.#key = key;
    this.#onChange = onChange;
    this.starter = starter;
    this.#editor = createEditor({
      source: this.#saved(),
      label,
      shortcuts,
      onEdit: (source) => this.#store(source),
    });
    this.element = element("div", {}, this.#editor.element, this.#outdated);
    this.resetButton = button("Reset", () => this.#reset(), QUIET_BUTTON);
    this.#describe();
    onChangeElsewhere(() => this.#catchUp());
  }

  get source() {
    return this.#editor.text();
  }

  set source(source) {
    this.#editor.show(source);
    this.#store(this.source);
  }

  get isEdited() {
    return this.source !== this.starter;
  }

  focus() {
    this.#editor.focus();
  }

  #saved() {
    return load(this.#key)?.source ?? this.starter;
  }

  #store(source) {
    saveCode(this.#key, source === this.starter ? null : { source, starter: this.starter });
    this.#describe();
    this.#onChange();
  }

  #catchUp() {
    if (this.#saved() === this.source) return;
    this.#editor.show(this.#saved());
    this.#describe();
    this.#onChange();
  }

  #describe() {
    const writtenFor = load(this.#key)?.starter ?? this.starter;
    this.#outdated.hidden = writtenFor === this.starter || this.starter === "";
    this.resetButton.hidden = !this.isEdited;
  }

  #reset() {
    if (!confirm("Replace your code in this cell with the code that it started with?")) return;
    this.source = this.starter;
    this.focus();
  }
}
