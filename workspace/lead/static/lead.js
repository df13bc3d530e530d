// The lead's page. Links and forms change the address, the address says what is shown, and buttons send actions.

import { press } from "./actions.js";
import { ask } from "./server.js";
import { address, go, keepLive, sayTrouble, show } from "./views.js";

const LIVE_EVERY_MS = 3000;
const chooser = document.querySelector("#dataset");

function followTheme() {
  const theme = JSON.parse(localStorage.getItem("argilla") ?? "{}").theme;
  if (theme === "light" || theme === "dark") document.documentElement.style.colorScheme = theme;
}

function send(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value !== "");
  go([["dataset", address().get("dataset")], ["view", form.dataset.view], ...filled]);
}

function listen() {
  addEventListener("popstate", () => show());
  chooser.onchange = () => go({ dataset: chooser.value, view: address().get("view") ?? "overview" });
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action]");
    const link = event.target.closest("a[href^='?']");
    if (button && event.detail < 2) press(button);
    if (event.target.id === "row") event.target.close();
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(link.search);
  });
  document.addEventListener("submit", (event) => {
    if (!event.target.dataset.view) return;
    event.preventDefault();
    send(event.target);
  });
  document.addEventListener("change", ({ target }) => {
    if (target.form?.dataset.view && target.matches("select, [type=range], [type=checkbox]")) send(target.form);
  });
  document.addEventListener("input", ({ target }) => {
    if (target.type === "range") target.form.querySelector("output").value = `${Math.round(100 * target.value)}%`;
  });
}

async function start() {
  followTheme();
  const { datasets, message } = await ask("");
  if (!datasets?.length) {
    document.querySelector("main").replaceChildren();
    return sayTrouble(message ?? "There is no dataset here for you to lead. Add one with: workspace push");
  }
  for (const { name, id } of datasets) chooser.appendChild(new Option(name)).dataset.id = id;
  chooser.hidden = document.querySelector("#tabs").hidden = false;
  // Argilla's header knows a dataset only by its id.
  const query = address();
  const linked = datasets.find(({ id }) => id === query.get("id")) ?? datasets[0];
  if (!query.has("dataset")) query.set("dataset", linked.name);
  query.delete("id");
  history.replaceState(null, "", `?${query}`);
  listen();
  await show();
  keepLive(LIVE_EVERY_MS);
}

start();
