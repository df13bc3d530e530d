// Text that has been typed and not saved. The browser keeps it at every key, with the labels that go with it.

import { app } from "./argilla.js";
import { quote } from "./copying.js";
import { fill, hasTypedText, valuesOf } from "./form.js";
import { say } from "./notices.js";
import { outbox } from "./outbox.js";
import { screen } from "./screen.js";
import { now } from "./session.js";
import { Shelf } from "./shelf.js";

const shelf = new Shelf("edit");

export const forgetEdit = (entry) => shelf.remove(entry);

export function keepTypedText() {
  for (const type of ["input", "change"]) {
    document.addEventListener(type, ({ target }) => target.closest(".questions-form") && rememberEdit());
  }
}

export function rememberEdit() {
  const { record } = screen;
  if (!record || screen.isBulk) return;
  const whose = { user: app.$auth.user.id, record: record.id };
  if (!hasTypedText(record)) return shelf.remove(whose);
  const answer = { status: "draft", values: valuesOf(record) };
  shelf.put({ ...whose, at: now(), answer, about: quote(record), status: record.status });
}

/** After a move or a load: put back what was typed for the record on screen, and save the rest as drafts. */
export function settleEdits() {
  for (const edit of shelf.all()) {
    if (edit.record === screen.record?.id && !screen.isBulk) fill(screen.record, edit.answer.values);
    // Argilla asks before it leaves a change to a submitted answer.
    else if (edit.status === "submitted") shelf.remove(edit);
    // A draft would undo a discard, so such an edit stays here until its record is opened again.
    else if (edit.status !== "discarded") saveAsDraft(edit);
  }
}

function saveAsDraft(edit) {
  outbox.add(edit);
  shelf.remove(edit);
  outbox.send();
  const record = screen.records.find(({ id }) => id === edit.record);
  record?.submit({ id: record.id, status: "draft", value: edit.answer.values });
  say("The text that you typed is kept as a draft. Switch Pending to Draft to finish it.");
}
