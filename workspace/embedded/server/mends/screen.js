// The state of the annotation page, and taking turns to change it.

let lastTurn = Promise.resolve();
let turns = 0;

export const screen = {
  /** The component that holds the list of records, while a dataset is open. */
  view: null,
  /** Changes whenever the list is replaced or renumbered, which makes a search on its way stale. */
  listVersion: 0,
  /** Whether the last search failed because its reference record has no vector. */
  lacksVector: false,

  get criteria() {
    return this.view.recordCriteria;
  },
  get records() {
    return this.view.records.records;
  },
  /** The record that the form belongs to, unless a message stands in its place. */
  get record() {
    return this.view?.record?.id && !this.view.recordsMessage ? this.view.record : null;
  },
  /** The number of the first record on screen, from 1. */
  get position() {
    return this.criteria.committed.page.client.page;
  },
  get isBulk() {
    return this.criteria.committed.page.isBulkMode;
  },
  /** Whether the list is the person's own queue. Find similar and the other statuses only look records up. */
  get isQueue() {
    return this.criteria.committed.isPending && !this.criteria.isFilteredBySimilarity;
  },
  /** While the record is changing, a key might land on one that the person has not seen. */
  get isBusy() {
    return turns > 0;
  },

  /** Run `step` after those before it, if the same dataset is still open. */
  inTurn(step) {
    const view = this.view;
    turns += 1;
    document.body.classList.add("ws-busy"); // what the tests and the benchmark wait on
    lastTurn = lastTurn
      .then(() => view && view === this.view && step())
      .catch((error) => view === this.view && reportError(error))
      .finally(() => {
        turns -= 1;
        document.body.classList.toggle("ws-busy", turns > 0);
      });
    return lastTurn;
  },

  /** The records that would be on screen at `position`. */
  at(position) {
    const count = this.isBulk ? this.criteria.committed.page.client.many : 1;
    return this.records.filter(({ page }) => page >= position && page < position + count);
  },

  /** Put other records in the list, with the same one on screen. */
  relist(records) {
    const list = this.view.records;
    const shown = this.view.record;
    const first = this.records[0].page;
    this.listVersion += 1;
    list.total = Math.max(list.total + records.length - list.records.length, records.length);
    list.hasRecordsToAnnotate = true;
    records.forEach((record, index) => {
      record.page = first + index;
      // The UI takes any difference from `original` for an edit.
      if (record.original) record.original.page = record.page;
    });
    list.records = records;
    for (const { page } of [this.criteria, this.criteria.committed]) page.goTo(shown.page);
  },
};
