// Showing the view that the address names. The server renders it, and escapes all that users wrote.

import { ask } from "./server.js";

const main = document.querySelector("main");
const trouble = document.querySelector("#trouble");
const rowDialog = document.querySelector("#row");
const TEXT_BOXES = "[name=where], [name=text]";
const LIVE_VIEWS = ["overview", "topics", "people"];

let latest = 0;
let shownHtml = "";
let shownRow = null;

export const address = () => new URLSearchParams(location.search);
export const pathTo = (what) => `/${encodeURIComponent(address().get("dataset"))}/${encodeURIComponent(what)}`;
const viewName = () => address().get("view") ?? "overview";

export function sayTrouble(words) {
  trouble.textContent = words ?? "";
  trouble.hidden = !words;
}

export function go(search) {
  const query = new URLSearchParams(search);
  if (query.get("view") === "row") return showRow(query.get("item"));
  const isOtherPage = ["view", "page"].some((key) => query.get(key) !== address().get(key));
  history.pushState(null, "", `?${query}`);
  return show().then(() => isOtherPage && scrollTo(0, 0));
}

/** A reply that a later request has overtaken is dropped. */
export async function show({ quietly = false } = {}) {
  const turn = ++latest;
  if (!quietly) main.ariaBusy = "true";
  markPlace();
  const reply = await ask(`${pathTo(viewName())}?${address()}`);
  if (turn !== latest) return;
  main.ariaBusy = "false";
  main.classList.toggle("lagging", reply.is_behind === true && !LIVE_VIEWS.includes(viewName()));
  sayTrouble(reply.status === 200 ? "" : reply.message);
  if (reply.status === 200) replaceView(reply.html);
  else if (reply.status && !quietly) replaceView("");
}

export function showAgain() {
  return Promise.all([show(), rowDialog.open && showRow(shownRow)]);
}

export function keepLive(everyMs) {
  const tick = async () => {
    const isReading = document.hidden || !getSelection().isCollapsed || main.ariaBusy === "true";
    if (LIVE_VIEWS.includes(viewName()) && !isReading) await show({ quietly: true });
    setTimeout(tick, everyMs);
  };
  setTimeout(tick, everyMs);
}

async function showRow(item) {
  const reply = await ask(`${pathTo("row")}?${new URLSearchParams({ item })}`);
  if (reply.status !== 200) return sayTrouble(reply.message);
  shownRow = item;
  rowDialog.querySelector("div").innerHTML = reply.html;
  if (!rowDialog.open) rowDialog.showModal();
}

/** The focus, what was typed meanwhile, open lists and sideways scrolling stay as they were. */
function replaceView(html) {
  if (html === shownHtml) return;
  const all = (selector) => [...main.querySelectorAll(selector)];
  const controls = "a, button, input, select, summary";
  const focused = all(controls).indexOf(document.activeElement);
  const opened = all("details").map((details) => details.open);
  const scrolled = all(".scrolls").map((box) => box.scrollLeft);
  // A button in the same place can now be another row's, so only a form's controls get the focus back.
  const keepsFocus = document.activeElement.closest("main form");
  const typed = all(TEXT_BOXES).filter(isUnsent);
  shownHtml = html;
  main.innerHTML = html;
  for (const [index, details] of all("details").entries()) details.open = opened[index] ?? false;
  for (const [index, box] of all(".scrolls").entries()) box.scrollLeft = scrolled[index] ?? 0;
  for (const { name, value } of typed) {
    const box = all(TEXT_BOXES).findLast((other) => other.name === name);
    if (box) box.value = value;
  }
  if (keepsFocus) all(controls)[focused]?.focus({ preventScroll: true });
}

const isUnsent = (box) =>
  box.value && box.value !== box.defaultValue && !address().getAll(box.name).includes(box.value);

function markPlace() {
  const dataset = address().get("dataset");
  document.title = `${dataset} · Lead`;
  const chooser = document.querySelector("#dataset");
  chooser.value = dataset;
  const id = chooser.selectedOptions[0]?.dataset.id;
  document.querySelector("#argilla").href = id ? `/dataset/${id}/annotation-mode` : "/";
  for (const tab of document.querySelectorAll("#tabs a")) {
    tab.href = `?${new URLSearchParams({ dataset, view: tab.dataset.view })}`;
    tab.ariaCurrent = tab.dataset.view === viewName() ? "page" : null;
  }
}
