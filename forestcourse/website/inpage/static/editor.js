// CodeMirror, set up for Python.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { Annotation } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

const notTyped = Annotation.define();

/** `shortcuts` maps a key, such as "Shift-Enter", to what it does. */
export function createEditor({ source, label, shortcuts, onEdit }) {
  const ownKeys = Object.entries(shortcuts).map(([key, action]) => ({
    key,
    run: () => {
      action();
      return true;
    },
  }));
  const view = new EditorView({
    doc: source,
    extensions: [
      python(),
      indentUnit.of("    "),
      indentOnInput(),
      lineNumbers(),
      history(),
      bracketMatching(),
      closeBrackets(),
      syntaxHighlighting(classHighlighter),
      keymap.of([
        ...ownKeys,
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        indentWithTab,
      ]),
      EditorView.lineWrapping, // a phone would cut long lines with no sign
      EditorView.contentAttributes.of({
        "aria-label": `${label}. To leave the editor, press Escape and then Tab.`,
        tabindex: "0",
      }),
      EditorView.updateListener.of((update) => {
        const typed = update.transactions.some((one) => !one.annotation(notTyped));
        if (update.docChanged && typed) onEdit(update.state.doc.toString());
      }),
    ],
  });
  // Sphinx would take "/" for search, and the arrows for turning the page.
  view.dom.addEventListener("keydown", (event) => event.stopPropagation());

  return {
    element: view.dom,
    focus: () => view.focus(),
    text: () => view.state.doc.toString(),
    show(text) {
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: text },
        annotations: [notTyped.of(true), isolateHistory.of("full")],
      });
    },
  };
}
