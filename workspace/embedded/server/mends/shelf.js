// What a person has not yet got onto the server, kept in the browser under their id.

import { app } from "./argilla.js";

/** At most one entry for each record. Each has a key of its own, so that two tabs cannot overwrite each other's. */
export class Shelf {
  constructor(name) {
    this.name = name;
  }

  /** The signed-in person's entries, oldest first. */
  all() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#key(app.$auth.user?.id, "")));
    return keys.map((key) => JSON.parse(localStorage.getItem(key))).sort((a, b) => a.at - b.at);
  }

  /** What is now stored for this entry's person and record. */
  current({ user, record }) {
    return JSON.parse(localStorage.getItem(this.#key(user, record)));
  }

  put(entry) {
    localStorage.setItem(this.#key(entry.user, entry.record), JSON.stringify(entry));
  }

  remove({ user, record }) {
    localStorage.removeItem(this.#key(user, record));
  }

  #key(user, record) {
    return `workspace.${this.name}.${user}.${record}`;
  }
}
