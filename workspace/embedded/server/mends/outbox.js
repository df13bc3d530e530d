// Every answer is stored here first, and removed once the server has it.
//
// An entry has a `user`, a `record`, the time `at` which it was given, and an `answer`, which is null to take one back.
// `about` quotes the record. An entry with a `refusal` waits for the person, and is not sent again.

import { ask, pageUserHeader } from "./session.js";
import { Shelf } from "./shelf.js";

const RETRY_MS = 2000;
// An answer that keeps breaking the server must not hold up those behind it.
const MOST_SERVER_ERRORS = 5;
const NOT_ABOUT_THE_ANSWER = [0, 401, 408, 412, 429];

const shelf = new Shelf("answer");
let sending = null;

export const outbox = {
  /** Why sending has stopped, if it has. */
  trouble: null,
  onChange: () => {},
  waiting: () => shelf.all().filter((entry) => !entry.refusal),
  refused: () => shelf.all().filter((entry) => entry.refusal),
  isRefused: (entry) => Boolean(shelf.current(entry)?.refusal),

  /** Replaces an earlier entry for the same record. Throws if the browser cannot store it. */
  add({ user, record, at, answer, about }) {
    shelf.put({ user, record, at, answer, about });
  },

  dismiss(entry) {
    shelf.remove(entry);
    outbox.onChange();
  },

  /** Send what is waiting, in order. Resolves to whether all of it went. */
  send() {
    sending ??= sendAll().finally(() => {
      sending = null;
      outbox.onChange();
    });
    return sending;
  },
};

setInterval(() => window.$nuxt && outbox.send(), RETRY_MS);

async function sendAll() {
  for (let [entry] = outbox.waiting(); entry; [entry] = outbox.waiting()) {
    outbox.trouble = await sendOne(entry);
    if (outbox.trouble) return false;
  }
  outbox.trouble = null;
  return true;
}

/** Resolves to the trouble, if the entry has to wait. */
async function sendOne(entry) {
  const reply = await ask(entry.answer ? "POST" : "DELETE", `/records/${entry.record}/responses`, {
    body: entry.answer ?? undefined,
    headers: { "X-Workspace-Given-At": entry.at, ...pageUserHeader(entry.user) },
  });
  // The person may have answered this record again in the meantime.
  if (shelf.current(entry)?.at !== entry.at) return null;
  if (reply.ok) {
    shelf.remove(entry);
    return null;
  }
  const errors = (entry.errors ?? 0) + Number(reply.status === 500);
  const isPassing = NOT_ABOUT_THE_ANSWER.includes(reply.status) || reply.status >= 500;
  const mustWait = isPassing && errors < MOST_SERVER_ERRORS;
  shelf.put({ ...entry, errors, refusal: mustWait ? undefined : inWords(reply) });
  return mustWait ? inWords(reply) : null;
}

function inWords({ status, data }) {
  if (!status) return "The server cannot be reached.";
  const detail = data?.detail?.params?.detail ?? data?.detail;
  return typeof detail === "string" ? detail : `The server answered with error ${status}.`;
}
