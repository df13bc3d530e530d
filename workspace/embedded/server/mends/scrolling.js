// Scrolling the record by key, while the focus stays with the questions.

/** How far each key goes, in heights of the box. */
export const SCROLL_KEYS = { PageDown: 0.85, " ": 0.85, PageUp: -0.85, End: 1e6, Home: -1e6 };

export function scrollRecord({ key, shiftKey }) {
  const heights = key === " " && shiftKey ? SCROLL_KEYS.PageUp : SCROLL_KEYS[key];
  const isToEnd = Math.abs(heights) > 1;
  const record = document.querySelector(".ws-zoom") ?? document.querySelector(".bulk__records, .record__content");
  if (!record) return;
  // A long prompt scrolls in a box of its own, and is read before what follows it.
  const prompts = [...record.querySelectorAll(".ws-prompt")].filter((box) => isToEnd || isInView(box, record));
  const boxes = [...prompts, ...scrollersAround(record)];
  for (const box of heights > 0 ? boxes : boxes.reverse()) {
    const before = box.scrollTop;
    box.scrollTop += heights * box.clientHeight;
    if (box.scrollTop !== before && !isToEnd) return;
  }
}

/** In a narrow window the page scrolls, and not the record. */
function scrollersAround(box) {
  if (!box.parentElement) return [box];
  const scrolls = ["auto", "scroll"].includes(getComputedStyle(box).overflowY);
  return [...(scrolls ? [box] : []), ...scrollersAround(box.parentElement)];
}

function isInView(part, box) {
  const { top, bottom } = part.getBoundingClientRect();
  return bottom > box.getBoundingClientRect().top && top < box.getBoundingClientRect().bottom;
}
