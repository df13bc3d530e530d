// What a button does: ask first if it is for many rows, send it, say what happened, and offer to undo it.

import { ask } from "./server.js";
import { pathTo, showAgain } from "./views.js";

const message = document.querySelector("#message");
const question = document.querySelector("#question");
const undoButton = message.querySelector("button");
const MESSAGE_MS = 15_000;

let isActing = false;
let hiding;

export async function press(button) {
  const { action, asks } = button.dataset;
  const note = asks ? await confirmed(asks) : button.parentElement.querySelector("[name=note]")?.value;
  if (note === null) return;
  await perform(pathTo(action), { ...JSON.parse(button.dataset.arguments), ...(note ? { note } : {}) });
}

async function perform(path, body) {
  if (isActing) return; // after a double click, the second would land on the row that has moved up
  isActing = true;
  document.body.classList.add("acting");
  const reply = await ask(path, body);
  if (reply.go_to) return location.assign(reply.go_to);
  await showAgain();
  say(reply, path);
  document.body.classList.remove("acting");
  isActing = false;
}

function say(reply, path) {
  const unknown = "The server did not answer, so that may not have been done. Reload the page to see.";
  message.querySelector("span").textContent = reply.status ? reply.message : unknown;
  message.classList.toggle("failed", reply.status !== 200);
  undoButton.hidden = !reply.undo;
  undoButton.onclick = () => perform(path.replace(/[^/]*$/, reply.undo[0]), reply.undo[1]);
  // A modal dialog makes everything outside it inert.
  (document.querySelector("dialog[open]") ?? document.body).append(message);
  message.hidden = false;
  clearTimeout(hiding);
  hiding = setTimeout(() => {
    message.hidden = true;
  }, MESSAGE_MS);
}

/** Resolves to the note, or to null if the lead says no. */
function confirmed(words) {
  const form = question.querySelector("form");
  form.reset();
  form.querySelector("p").textContent = words;
  question.returnValue = "";
  question.showModal();
  return new Promise((resolve) => {
    question.onclose = () => resolve(question.returnValue ? form.note.value : null);
  });
}
