// Scrolling the record by key, while the focus stays with the questions.

/** How far each key goes, in heights of the box. */
export const SCROLL_KEYS = { PageDown: 0.85, " ": 0.85, PageUp: -0.85, End: 1e6, Home: -1e6 };

/** Returns whether there is a record to scroll. */
export function scrollRecord({ key, shiftKey }) {
  const record =
    document.querySelector(".ws-zoom") ?? document.querySelector(".bulk__records, .record--focus .record__content");
  // A narrow window scrolls as a whole.
  if (!record || innerWidth < 1100) return false;
  const heights = key === " " && shiftKey ? SCROLL_KEYS.PageUp : SCROLL_KEYS[key];
  // A long prompt scrolls in a box of its own, and is read before what follows it.
  const prompts = [...record.querySelectorAll(".ws-prompt")].filter((prompt) => isInView(prompt, record));
  const boxes = heights > 0 ? [...prompts, record] : [record, ...prompts];
  for (const box of boxes) {
    const before = box.scrollTop;
    box.scrollTop += heights * box.clientHeight;
    if (box.scrollTop !== before && Math.abs(heights) < 1) break;
  }
  return true;
}

function isInView(part, box) {
  const { top, bottom } = part.getBoundingClientRect();
  return bottom > box.getBoundingClientRect().top && top < box.getBoundingClientRect().bottom;
}
