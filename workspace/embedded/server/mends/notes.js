// A note to the lead. It is no question of the form, since a second question would end one-key answers.

import { app } from "./argilla.js";
import { button, element } from "./dom.js";
import { say } from "./notices.js";
import { screen } from "./screen.js";
import { ask, now } from "./session.js";
import { Shelf } from "./shelf.js";

const NOTE_CHARACTERS = 2000;

/** What has been typed and not saved, so that it outlasts Esc, a reload and a broken connection. */
const unsaved = new Shelf("note");

export function openNote() {
  if (screen.isBusy || document.querySelector(".ws-note")) return;
  if (!screen.record || screen.isBulk) return say("A note is for one record. Open one in the focus view first.");
  // Closing gives the focus back, and on the button that opened it, Enter would open it again.
  if (document.activeElement.matches("button")) document.activeElement.blur();
  new NoteDialog(screen.record.id).open();
}

class NoteDialog {
  constructor(record) {
    this.entry = { user: app.$auth.user.id, record };
    this.path = `/me/records/${record}/note`;
    this.box = element("textarea", { maxLength: NOTE_CHARACTERS, rows: 4, ariaLabel: "Note" });
    this.problem = element("p", { role: "alert" });
    this.dialog = element(
      "dialog",
      { className: "ws-keys ws-note", ariaLabel: "Note to your lead" },
      element("strong", {}, "Note to your lead"),
      element("p", {}, "It is not an answer, and other annotators cannot see it."),
      this.box,
      this.problem,
      button("Save (Enter)", () => this.save()),
      button("Close (Esc)", () => this.close()),
    );
    this.box.oninput = () => unsaved.put({ ...this.entry, at: now(), text: this.box.value });
    this.dialog.onclose = () => this.dialog.remove();
    this.dialog.onkeydown = (event) => this.onKey(event);
  }

  async open() {
    this.box.value = unsaved.current(this.entry)?.text ?? "";
    if (this.box.value) this.problem.textContent = "This has not been saved yet.";
    document.body.append(this.dialog);
    this.dialog.showModal();
    const { ok, data } = await ask("GET", this.path);
    // Whatever was typed meanwhile goes after the earlier note, and does not replace it.
    if (!ok || !data.text || this.problem.textContent) return;
    this.box.value = [data.text, this.box.value].filter(Boolean).join("\n");
  }

  onKey(event) {
    event.stopPropagation();
    if (event.key !== "Enter" || event.target !== this.box || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) this.save();
  }

  async save() {
    // An empty box that nobody emptied must not remove a note that has yet to arrive.
    if (!unsaved.current(this.entry)) return this.close();
    const text = this.box.value.toWellFormed();
    const { ok, status, data } = await ask("PUT", this.path, { body: { text } });
    if (!ok) {
      const why = status ? `The server answered with error ${status}.` : "The server cannot be reached.";
      this.problem.textContent = `Not saved. ${why} Your text is kept in this browser: try again.`;
      return;
    }
    if (text !== this.box.value.toWellFormed()) return this.save();
    unsaved.remove(this.entry);
    this.close();
    say(data.text ? "Your note is saved." : "Your note is removed.");
  }

  close() {
    this.dialog.close();
    this.dialog.remove();
  }
}
