// The UI's own requests. Answers go to the outbox, reads wait for the server, and a stale search is dropped.

import { giveAnswers } from "./answers.js";
import { app, bundled } from "./argilla.js";
import { outbox } from "./outbox.js";
import { screen } from "./screen.js";
import { leaveIfSignedOut, pageUserHeader, setClock } from "./session.js";

const AXIOS = 779;
const RETRY_MS = 1000;
const SEARCH_TIMEOUT_MS = 30_000;
const UNREACHED = [0, 502, 503, 504];

const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));

let transport;

export function mendRequests() {
  transport = bundled(AXIOS).a.getAdapter("xhr");
  app.$axios.defaults.adapter = (request) => {
    if (!request.url.startsWith("/v1/") || request.url === "/v1/token") return transport(request);
    if (request.url.endsWith("/records/search")) return search(request);
    if (/\/datasets\/[\w-]+\/(progress|metrics)$/.test(request.url)) return readProgress(request);
    if (request.method === "get") return read(request);
    return /\/responses\b/.test(request.url) ? answer(request) : send(request);
  };
}

async function send(request) {
  Object.assign(request.headers, pageUserHeader());
  try {
    const reply = await transport(request);
    setClock(reply.headers["x-workspace-time"]);
    return reply;
  } catch (error) {
    if (!error.response) throw failure();
    if (leaveIfSignedOut(error.response.status, parsed(error.response.data))) await new Promise(() => {});
    throw error;
  }
}

/** The UI leaves the dataset, or stops showing progress, if one of these fails. */
async function read(request) {
  for (;;) {
    try {
      return await send(request);
    } catch (error) {
      if (!UNREACHED.includes(error.response.status)) throw error;
      await pause();
    }
  }
}

/** Once the waiting answers are counted in it, and never from the UI's cache, which that header turns on. */
async function readProgress(request) {
  delete request.headers["cache-control"];
  while (!(await outbox.send())) await pause();
  return read(request);
}

async function search(request) {
  const version = screen.listVersion;
  // Until the server has the waiting answers, it would offer their records again.
  if (!(await outbox.send())) throw failure();
  const reply = await send({ ...request, timeout: SEARCH_TIMEOUT_MS }).catch((error) => {
    screen.lacksVector = parsed(error.response.data)?.code === "missing_vector";
    throw screen.lacksVector ? failure() : error;
  });
  if (version !== screen.listVersion) throw failure();
  return reply;
}

/** Stands in for the three routes that save answers. */
async function answer(request) {
  const body = JSON.parse(request.data);
  const items = body.items ?? [{ ...body, record_id: recordId(request.url) }];
  if (!(await giveAnswers(items))) throw failure();
  const saved = items.map((item) => ({ ...item, id: item.record_id, updated_at: new Date().toISOString() }));
  const data = body.items ? { items: saved.map((item) => ({ item })) } : saved[0];
  return { status: 200, headers: {}, config: request, data };
}

function parsed(body) {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}

function recordId(url) {
  const [, , kind, id] = url.split("/");
  return kind === "records" ? id : screen.records.find((record) => record.answer?.id === id).id;
}

/** In the shape that the UI's own handler of errors needs. */
function failure() {
  return Object.assign(new Error("The request was not completed"), { response: { status: 0, data: {} } });
}
