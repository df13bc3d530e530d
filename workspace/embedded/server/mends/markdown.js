// Answers as the person who chatted saw them. The marked in Argilla's bundle reads the Markdown, and elements are built
// from its tokens, so no text is ever parsed as HTML. What has no rule here, such as HTML, links and images, stays as
// it was written.

import { bundled, patch } from "./argilla.js";
import { element } from "./dom.js";
import { formula, formulaBlock, formulaInline, formulaStart } from "./formulas.js";
import { say } from "./notices.js";

const MARKED = 868;
// The time that marked takes can grow with the square of a text's length, and of the signs in one paragraph.
const LONGEST = 30_000;
const MOST_SIGNS = 1000;
const MAY_BE_MARKDOWN = /[*`#|$\\>~]|^\s*([-+=]|\d+[.)])/m;

const BUILDERS = {
  space: () => "",
  hr: () => element("hr", {}),
  paragraph: (token) => element("p", {}, ...build(token.tokens)),
  heading: (token) => element(`h${token.depth}`, {}, ...build(token.tokens)),
  blockquote: (token) => element("blockquote", {}, ...build(token.tokens)),
  text: (token) => (token.tokens ? element("div", {}, ...build(token.tokens)) : token.raw),
  strong: (token, before, after) => emphasis("strong", token, before, after),
  em: (token, before, after) => emphasis("em", token, before, after),
  del: (token) => (token.raw.startsWith("~~") ? element("del", {}, ...build(token.tokens)) : token.raw),
  codespan: ({ raw }) => element("code", { dir: "ltr" }, raw.replace(/^(`+)([\s\S]*)\1$/, "$2")),
  code: ({ lang, text }) => element("pre", { dir: "ltr" }, lang ? element("small", {}, lang) : "", text),
  list: (token) => element(token.ordered ? "ol" : "ul", {}, ...token.items.map(listItem)),
  table,
  formula,
};

export function renderAnswers() {
  function render() {
    // The words that differ between two close answers are marked, which says more than formatting would.
    if (this.$el.querySelector("mark, .ws-formatted")) return;
    for (const written of this.$el.querySelectorAll('[style="white-space:pre-wrap"]')) {
      if (isAnswer(written)) format(written);
    }
  }
  patch((options) => options.computed?.markdownToHtml, { mounted: render, updated: render });
}

export function toggleAsWritten() {
  const isAsWritten = document.body.classList.toggle("ws-as-written");
  say(isAsWritten ? "Answers are shown as they were written. R formats them again." : "Answers are formatted.");
}

/** Records from release 0.1.0 have no classes. */
function isAnswer(text) {
  return text.matches(".ws-answer") || ["A", "B"].includes(text.previousElementSibling?.textContent);
}

function format(written) {
  const source = written.textContent;
  if (source.length > LONGEST || !MAY_BE_MARKDOWN.test(source)) return;
  if (source.split("\n\n").some((paragraph) => paragraph.split(/[*_]/).length > MOST_SIGNS)) return;
  try {
    const blocks = read(source).map(wholeBlock);
    written.before(element("div", { className: "ws-formatted", dir: written.dir || "ltr" }, ...blocks));
  } catch (error) {
    console.warn("An answer is shown as it was written", error);
  }
}

function read(source) {
  const { Lexer, Tokenizer } = bundled(MARKED);
  // Without these rules, HTML is ordinary text, and the definition of a link is not swallowed.
  const none = () => undefined;
  const tokenizer = Object.assign(new Tokenizer(), { html: none, tag: none, def: none, url: none });
  const extensions = { block: [formulaBlock], inline: [formulaInline], startInline: [formulaStart] };
  return new Lexer({ gfm: true, tokenizer, extensions }).lex(source);
}

/** Markdown drops some text, such as the cells past a table's last column. A block that loses any stays as written. */
function wholeBlock(token) {
  const [built] = build([token]);
  const holder = element("div", {}, built);
  if (token.type === "space" || keepsAllOf(token.raw, holder.textContent)) return built;
  return element("p", {}, token.raw.trimEnd());
}

/** Whether everything in `source` but Markdown's own signs is in `shown`, in order. */
function keepsAllOf(source, shown) {
  let position = 0;
  for (const character of source.replace(/[\s*`#|$\\>~+=:_()[\]-]/g, "")) {
    position = shown.indexOf(character, position) + 1;
    if (!position) return false;
  }
  return true;
}

function build(tokens) {
  return tokens.map((token, index) => {
    return BUILDERS[token.type]?.(token, tokens[index - 1]?.raw ?? "", tokens[index + 1]?.raw ?? "") ?? token.raw;
  });
}

/** The signs in `2*3*4`, `2**3**4` and `__init__` are not emphasis. */
function emphasis(tag, token, before, after) {
  const isInsideSum = /[\w)\]]$/.test(before) && /^[\w([]/.test(after);
  const sign = token.raw.slice(0, tag === "em" ? 1 : 2);
  if (isInsideSum || sign.startsWith("_")) return element("span", {}, sign, ...build(token.tokens), sign);
  return element(tag, {}, ...build(token.tokens));
}

/** Each item keeps its own number, which a list element would replace. */
function listItem({ raw, task, checked, tokens }) {
  const number = /^\s*(\d+[.)])/.exec(raw)?.[1];
  const box = checked ? /\[[xX]\]/.exec(raw)[0] : "[ ]";
  const marker = element("span", { className: "ws-marker" }, number ?? "•", task ? ` ${box}` : "");
  return element("li", {}, marker, element("div", {}, ...build(tokens)));
}

function table({ header, rows, align }) {
  const row = (tag, cells) => {
    const built = cells.map((cell, column) => element(tag, { align: align[column] ?? "" }, ...build(cell.tokens)));
    return element("tr", {}, ...built);
  };
  return element("table", {}, row("th", header), ...rows.map((cells) => row("td", cells)));
}
