// Messages at the foot of the page. Argilla's own are cleared at every move and every failed request.

import { element } from "./dom.js";

const BRIEF_MS = 6000;

const area = element("div", { className: "ws-notices", role: "status" });
const shown = new Map();

document.body.append(area);

/** Show a message in place of the last one of its kind. With no content, only remove that one. */
export function show(kind, ...content) {
  shown.get(kind)?.remove();
  if (!content.length) return;
  shown.set(kind, element("div", { className: `ws-notice ws-notice-${kind}` }, ...content));
  area.append(shown.get(kind));
}

/** Show a message for a few seconds, beside the one before it. */
export function say(words) {
  const earlier = [...area.querySelectorAll(".ws-notice-brief")];
  for (const notice of earlier) {
    if (notice !== earlier[0] || notice.textContent === words) notice.remove();
  }
  const notice = element("div", { className: "ws-notice ws-notice-brief" }, words);
  area.prepend(notice);
  setTimeout(() => notice.remove(), BRIEF_MS);
}
