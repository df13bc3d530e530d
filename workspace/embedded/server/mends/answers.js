// Giving an answer, and taking the last one back.

import { app, named, patch, refreshProgress } from "./argilla.js";
import { quote } from "./copying.js";
import { counted } from "./dom.js";
import { forgetEdit, rememberEdit } from "./edits.js";
import { fill } from "./form.js";
import { checkIn } from "./holds.js";
import { say } from "./notices.js";
import { outbox } from "./outbox.js";
import { load, move, showRecord } from "./queue.js";
import { screen } from "./screen.js";
import { now } from "./session.js";

// After this long the screen moves on, and the answer is counted as waiting.
const PATIENCE_MS = 2000;

/** What the action in progress has stored, and what the last one did: the entry, its record and the answer before. */
let given = [];
let lastGiven = [];

export const wasAccepted = () => given.length > 0;

export function mendAnswers() {
  const act = (original) => {
    if (screen.isBusy || !screen.record) return;
    return screen.inTurn(() => {
      given = [];
      // Checking in beside the save, so that the next record costs one round trip and not two.
      return Promise.all([screen.isBulk || checkIn(1), original()]);
    });
  };
  // A label that is clicked while the record is changing would not be the one that was saved.
  addEventListener("click", (event) => {
    if (screen.isBusy && event.target.closest(".questions")) event.preventDefault();
  });
  // The focus view and the bulk view.
  patch((options) => options.props?.recordsMessage, { methods: { onSubmit: act, onDiscard: act, onSaveDraft: act } });
  patch(named("RecordFeedbackTaskAndQuestionnaire"), {
    methods: { goToNext: () => screen.inTurn(() => wasAccepted() && move(1, { hasCheckedIn: true })) },
    destroyed() {
      lastGiven = [];
    },
  });
}

/** Resolves to whether all of them are saved, or safely waiting. */
export async function giveAnswers(items) {
  const answers = items.map(({ record_id: id, status, values }) => {
    const record = screen.records.find((candidate) => candidate.id === id);
    const entry = { user: app.$auth.user.id, record: id, at: now(), answer: { status, values }, about: quote(record) };
    return { entry, record, before: record?.answer ?? null, wasBulk: screen.isBulk };
  });
  if (!(await store(answers.map(({ entry }) => entry)))) return false;
  // "Select all" sends the page's records twice, and only the first time knows what they were before.
  given.push(...answers.filter(({ entry }) => !given.some((earlier) => earlier.entry.record === entry.record)));
  lastGiven = given;
  return true;
}

export function takeBack() {
  screen.inTurn(async () => {
    const answers = lastGiven;
    if (!answers.length) return say("There is no answer to take back. Earlier ones are under Submitted.");
    const restored = answers.map(({ entry, before }) => {
      return { ...entry, at: now(), answer: before && { status: before.status, values: before.value } };
    });
    if (!(await store(restored))) return;
    given = [];
    lastGiven = [];
    say(`Took back ${counted(answers.length, "answer")}.`);
    await (screen.isBulk || answers[0].wasBulk ? load() : reopen(answers[0]));
    refreshProgress(screen.criteria.datasetId);
  });
}

async function store(entries) {
  try {
    entries.forEach(outbox.add);
  } catch {
    say("Not saved: this browser has no room to keep the answer. Shorten the text, or free its storage.");
    return false;
  }
  if (!screen.isBulk) entries.forEach(forgetEdit);
  const patience = new Promise((resolve) => setTimeout(resolve, outbox.trouble ? 0 : PATIENCE_MS));
  await Promise.race([outbox.send(), patience]);
  outbox.onChange();
  return !entries.some(outbox.isRefused);
}

/** Show the record again, with the form as the person left it. */
async function reopen({ entry, record, before }) {
  const listed = screen.records.find(({ id }) => id === record.id) ?? record;
  listed.clear();
  listed.submit(before);
  await showRecord(listed);
  if (listed.questions.length === 1 && !listed.questions[0].isTextType) return;
  fill(listed, entry.answer.values);
  rememberEdit();
}
