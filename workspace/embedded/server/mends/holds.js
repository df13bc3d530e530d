// Keeping the page's queue in step with what the server holds for this person.

import { counted } from "./dom.js";
import { hasTypedText } from "./form.js";
import { outbox } from "./outbox.js";
import { screen } from "./screen.js";
import { ask } from "./session.js";

const EVERY_MS = 3000;
const IDLE_MS = 15 * 60 * 1000;
// A move waits for its check-in, but not for long.
const PATIENCE_MS = 1500;

/** Call back every few seconds, unless nobody has touched the page for so long that its records should go back. */
export function whileActive(callback) {
  let touched = Date.now();
  const touch = () => {
    touched = Date.now();
  };
  for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
    addEventListener(type, touch, { capture: true, passive: true });
  }
  setInterval(() => Date.now() - touched < IDLE_MS && callback(), EVERY_MS);
}

/**
 * Tell the server what is on screen, and about to be if the person moves `step` records, and drop from the list those
 * that have gone. Resolves to whether the record on screen is one of them, with nothing typed into it.
 */
export async function checkIn(step = null) {
  if (outbox.trouble || !screen.isQueue) return false;
  const movedOn = step !== null;
  const { view, listVersion } = screen;
  const unanswered = (records) => records.filter((record) => record.id && record.isPending).map(({ id }) => id);
  const onScreen = unanswered([...screen.at(screen.position), ...(step ? screen.at(screen.position + step) : [])]);
  const waiting = unanswered(screen.records).filter((id) => !onScreen.includes(id));
  const reply = await ask("PUT", `/me/datasets/${screen.criteria.datasetId}/screen`, {
    body: { on_screen: onScreen, waiting, moved_on: movedOn },
    timeout: PATIENCE_MS,
  });
  const isStale = view !== screen.view || listVersion !== screen.listVersion || (!movedOn && screen.isBusy);
  if (!reply.ok || isStale) return false;

  const isGone = (record) => record.isPending && reply.data.gone.includes(record.id);
  const shown = screen.at(screen.position);
  const kept = screen.records.filter((record) => shown.includes(record) || !isGone(record));
  if (kept.length < screen.records.length) screen.relist(kept);
  return !screen.isBulk && isGone(view.record) && !hasTypedText(view.record);
}

/** Argilla shows this as HTML, so it holds only our own words and numbers. */
export async function whyEmpty() {
  const { criteria } = screen;
  const { ok, data } = await ask("GET", `/me/datasets/${criteria.datasetId}/outlook`);
  if (!ok) return "Nothing is waiting for you just now.";
  if (data.paused) return "Your lead has paused your work. Ask them about it.";
  const drafts = data.drafts ? ` You have ${counted(data.drafts, "draft")} to finish: switch Pending to Draft.` : "";
  if (!data.records) return "This dataset has no records yet. They will appear here.";
  if (!data.open) return `Nothing is left for you to answer.${drafts || " Thank you!"}`;
  const isNarrowed = ["Text", "Metadata", "Response", "Suggestion"].some((kind) => criteria[`isFilteredBy${kind}`]);
  if (isNarrowed) return "No record that is free for you matches this search or filter.";
  const left = counted(data.open, "record");
  return `Other people have what is left: ${left}. Any that come free will appear here.${drafts}`;
}
