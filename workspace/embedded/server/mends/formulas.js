// LaTeX in an answer, rendered as MathML by the KaTeX in Argilla's bundle.

import { bundled } from "./argilla.js";
import { element } from "./dom.js";

const KATEX = 1361;
const DISPLAY = /^(?:\$\$([\s\S]+?)\$\$|\\\[([\s\S]+?)\\\])/;
// Dollars hug a formula and end a word, which is not so in "$5 or $6" or "$a+$b".
const INLINE = /^(?:\$(?![\s$])((?:\\.|[^$\\\n`])+?)(?<!\s)\$(?![\w$])|\\\((.+?)\\\))/;
// "$5, or 6$" is hugged too, but has words or a list after a number, and no command.
const PRICES = /^\$\d[^\\]*(, |[a-z]{2})[^\\]*$/i;
// A comment, and the commands that hide text or put it over other text.
const HIDES_TEXT =
  /(?<!\\)%|\\(\w*phantom|\w*color\w*|\w*lap|m?kern|[hm]skip|hspace|raisebox|smash|[gex]?def|let|\w*command)\b/;

/** A block tokenizer for marked, which keeps a formula of several lines from being read as a list or a heading. */
export function formulaBlock(source) {
  const indent = /^ */.exec(source)[0];
  const match = DISPLAY.exec(source.slice(indent.length));
  const rest = source.slice(indent.length + match?.[0].length);
  if (match && /^ *(\n|$)/.test(rest)) return token(match, true, indent);
}

/** An inline tokenizer for marked. */
export function formulaInline(source) {
  const display = DISPLAY.exec(source);
  const match = display ?? INLINE.exec(source);
  if (match && !PRICES.test(match[0])) return token(match, Boolean(display), "");
}

export const formulaStart = (source) => /\$|\\[([]/.exec(source)?.index;

function token(match, isDisplay, indent) {
  return { type: "formula", raw: indent + match[0], tex: match[1] ?? match[2], isDisplay };
}

/** What KaTeX cannot show in full stays as it was written. */
export function formula({ raw, tex, isDisplay }) {
  if (HIDES_TEXT.test(tex)) return raw;
  const made = element("span", { className: isDisplay ? "ws-formula-block" : "", dir: "ltr" });
  try {
    bundled(KATEX).render(tex, made, { displayMode: isDisplay, output: "mathml", strict: false, maxSize: 10 });
    return made;
  } catch {
    return raw;
  }
}
