// Loading the list of records and moving through it.

import { app, named, patch, replace } from "./argilla.js";
import { settleEdits } from "./edits.js";
import { checkIn, whileActive, whyEmpty } from "./holds.js";
import { say } from "./notices.js";
import { closeZoom, fetchPicturesAhead } from "./pictures.js";
import { screen } from "./screen.js";

const LOOKING = "Looking for records…";
const NOT_LOADED = "The records could not be loaded. Trying again…";
const SURPRISE_MS = 700;

let isLoading = false;
let isListMended = false;
/** The step to take again, after the server failed it. */
let retry = null;

export function mendQueue() {
  patch(named("RecordFeedbackTaskAndQuestionnaire"), {
    methods: {
      onLoadRecords: () => screen.inTurn(load),
      paginate() {
        const step = screen.criteria.page.client.page - screen.position;
        screen.criteria.page.goTo(screen.position);
        this.$notification.clear();
        if (!screen.isBusy) screen.inTurn(() => move(step));
      },
    },
    created() {
      screen.view = this;
      retry = null;
      if (!isListMended) mendList(Object.getPrototypeOf(this.records));
    },
    destroyed() {
      if (screen.view === this) screen.view = null;
      closeZoom();
    },
  });
  patch(named("Pagination"), {
    computed: {
      // A queue goes round. Elsewhere, Argilla's own sum leaves out a last page of one record.
      isLastPage(original) {
        if (screen.isQueue) return false;
        return this.isBulkMode ? this.currentPage + this.currentPageSize > this.total : original();
      },
    },
  });
  replace(app.$router, {
    // A queue always reopens at its start, so with a step of history for each record, Back would never leave it.
    push(original, to, ...rest) {
      return screen.view && to.path === app.$route.path ? app.$router.replace(to, () => {}) : original(to, ...rest);
    },
  });
  whileActive(lookAround);
}

function mendList(prototype) {
  isListMended = true;
  replace(prototype, {
    // Argilla works out where a new list starts from the list that it replaces.
    synchronizeQueuePagination(original, criteria) {
      if (!isLoading || criteria.isFilteringBySimilarity) return original(criteria);
      const { page, many } = criteria.page.client;
      criteria.page.synchronizePagination({ from: page, many });
    },
    // A queue changes between fetches, so each is numbered on from what is here, and has its own idea of the total.
    append(original, fetched) {
      if (!screen.view || !screen.isQueue) return original(fetched);
      const known = new Set(screen.records.map(({ id }) => id));
      const added = fetched.records.filter(({ id }) => !known.has(id));
      added.forEach((record, index) => {
        record.page = screen.records.at(-1).page + 1 + index;
      });
      this.records = [...screen.records, ...added];
      const answered = this.records.filter((record) => !record.isPending).length;
      this.total = Math.max(answered + fetched.total, this.records.at(-1).page);
    },
  });
}

/** Fetch the list afresh. */
export async function load() {
  const { view, criteria } = screen;
  const message = view.recordsMessage;
  // What is pending shrinks as it is answered, so a page number from before means nothing.
  if (criteria.status === "pending") criteria.page.goToFirst();
  criteria.page.synchronizePagination({ from: 1, many: criteria.page.client.many });
  screen.listVersion += 1;
  isLoading = true;
  const isLoaded = await attempt(() => view.loadRecords(criteria), load);
  isLoading = false;
  if (screen.lacksVector) return leaveSimilarity();
  if (!isLoaded || view !== screen.view) return;
  arrived();
  if (screen.record || !screen.isQueue) return;
  view.recordsMessage = message ?? LOOKING;
  view.recordsMessage = await whyEmpty();
}

/** Vectors follow the records, so Find similar can come too early. Argilla would be left with an empty screen. */
function leaveSimilarity() {
  screen.lacksVector = false;
  screen.criteria.similaritySearch.reset();
  say("This record has no vector yet, so nothing like it can be found. Vectors come after the records.");
  return load();
}

/** Go `step` records on, or back. */
export async function move(step, { hasCheckedIn } = {}) {
  if (!hasCheckedIn) await checkIn(step);
  if (!(await goTo(screen.position + step, () => move(step))) || screen.record) return;
  if (screen.criteria.isFilteredBySimilarity) screen.view.recordsMessage = "That was the last of the similar records.";
  if (!screen.isQueue) return;
  const skipped = screen.records.filter((record) => record.isPending).map(({ id }) => id);
  screen.view.recordsMessage = LOOKING;
  await load();
  if (skipped.includes(screen.record?.id)) say("That was the end of your queue. Back to what you skipped.");
}

/** Put a record on screen, whether or not it is still in the list. */
export async function showRecord(record) {
  if (!screen.records.includes(record)) {
    const others = screen.records.filter(({ id }) => id);
    others.splice(Math.max(others.indexOf(screen.view.record), 0), 0, record);
    screen.relist(others);
  }
  await goTo(record.page, null);
  await checkIn(0);
}

async function goTo(position, again) {
  const { view, criteria } = screen;
  criteria.page.goTo(Math.max(position, 1));
  const hasMoved = await attempt(() => view.paginateRecords(criteria), again);
  criteria.page.goTo(screen.position);
  arrived();
  return hasMoved;
}

/** Argilla's only sign of a failed fetch is that it resets the filters. Keep them, and say what happened. */
async function attempt(fetchRecords, again) {
  const { view, criteria } = screen;
  let hasFailed = false;
  criteria.reset = () => {
    hasFailed = true;
  };
  await fetchRecords();
  delete criteria.reset;
  retry = hasFailed ? again : null;
  if (hasFailed) view.recordsMessage = NOT_LOADED;
  return !hasFailed;
}

function arrived() {
  closeZoom();
  settleEdits();
  fetchPicturesAhead(screen.records.filter(({ page }) => page > screen.position));
}

/** Every few seconds: try again what failed, refill an empty queue, or make sure that the queue is still true. */
async function lookAround() {
  if (!screen.view || screen.isBusy) return;
  if (retry) return unasked(retry);
  if (!screen.isQueue) return;
  if (!screen.record) return unasked(load);
  if (await checkIn()) {
    say("The record that was on screen has been answered, or has gone to someone else.");
    await unasked(() => move(1));
  }
}

/** A record that comes by itself must not catch a key that was meant for something else. */
function unasked(step) {
  return screen.inTurn(async () => {
    await step();
    if (screen.record) await new Promise((resolve) => setTimeout(resolve, SURPRISE_MS));
  });
}
