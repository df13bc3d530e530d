// Showing what is in the outbox.

import { button, counted, element } from "./dom.js";
import { show } from "./notices.js";
import { outbox } from "./outbox.js";

let shownRefusals = "[]";
let shownWaiting = "";

export function showOutbox() {
  outbox.onChange = () => {
    showWaiting();
    showRefused();
  };
}

function showWaiting() {
  const count = outbox.waiting().length;
  const why = outbox.trouble ?? "The server is slow.";
  const words = count ? `${counted(count, "answer")} waiting to be saved, kept in this browser. ${why}` : "";
  if (words === shownWaiting) return;
  shownWaiting = words;
  show("waiting", ...(words ? [words] : []));
}

function showRefused() {
  const entries = outbox.refused();
  // Drawing it again would undo a selection of the text.
  if (JSON.stringify(entries) === shownRefusals) return;
  shownRefusals = JSON.stringify(entries);
  show("refused", ...entries.map(refusal));
}

function refusal(entry) {
  const values = Object.entries(entry.answer?.values ?? {}).map(([name, { value }]) => {
    return `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`;
  });
  const sendAgain = () => {
    outbox.add(entry);
    outbox.send();
  };
  return element(
    "section",
    {},
    element("strong", {}, `Not saved: ${entry.refusal}`),
    element("p", {}, entry.about),
    element("pre", {}, [entry.answer?.status ?? "taken back", ...values].join("\n")),
    button("Send again", sendAgain),
    button("Dismiss", () => outbox.dismiss(entry)),
  );
}
