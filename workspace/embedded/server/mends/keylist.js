// The list of keys. docs/annotators.md has the same one.

import { button, element } from "./dom.js";

const KEYS = [
  ["1, 2, 3…", "Choose that label. With only one question, that also submits"],
  ["Enter", "Submit what is selected"],
  ["Z", "Take back the last answer"],
  ["N", "Leave your lead a note on this record"],
  ["→ ←", "Skip to the next record, or go back"],
  ["↓ ↑", "Go to the next or the previous question"],
  ["Ctrl+S", "Save as a draft"],
  ["Backspace", "Discard: this record should not be in the dataset"],
  ["Space, PageDown, PageUp, Home, End", "Scroll the record"],
  ["R", "Show answers as they were written, or formatted again"],
  ["Esc", "Leave a text box, or close an enlarged picture"],
  ["?", "Show or hide this list"],
];

const rows = KEYS.map(([keys, effect]) => element("tr", {}, element("th", {}, keys), element("td", {}, effect)));
const dialog = element(
  "dialog",
  { className: "ws-keys", ariaLabel: "Keys" },
  element("table", {}, ...rows),
  button("Close", toggleKeyList),
);

export function toggleKeyList() {
  if (dialog.open) {
    dialog.close();
    // Or its button keeps the focus, and takes the next key.
    return dialog.remove();
  }
  // Closing gives the focus back, and on the button that opened it, Enter would open it again.
  if (document.activeElement.matches("button")) document.activeElement.blur();
  document.body.append(dialog);
  dialog.showModal();
}
