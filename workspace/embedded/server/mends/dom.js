// Building elements. Strings only ever become text nodes.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (words, onclick) => element("button", { type: "button", className: "ws-button", onclick }, words);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
