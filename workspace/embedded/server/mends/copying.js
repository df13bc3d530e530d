// A field's text, wherever Argilla would give its HTML.

import { app, patch, withMethod } from "./argilla.js";

const OUR_HTML = /^<(div|details|aside)\b/;
const TEXTS = '[style="white-space:pre-wrap"]';
const QUOTED_CHARACTERS = 120;

export function mendCopying() {
  patch((options) => options.props?.fieldText, {
    created() {
      const copy = () =>
        app.$copyToClipboard(plain(this.fieldText, this.useMarkdown) || picturesOrText(this.fieldText));
      Object.defineProperty(this, "$copyToClipboard", { value: copy });
    },
  });
  patch(withMethod("copyRecord"), {
    methods: {
      copyRecord() {
        this.dropdownIsVisible = false;
        const fields = this.record.fields.map(
          (field) => `${field.title}\n${textOf(field) || picturesOrText(field.content)}`,
        );
        app.$copyToClipboard(fields.join("\n\n"));
      },
    },
  });
  patch((options) => options.computed?.fieldsPreview, {
    computed: {
      fieldsPreview() {
        const texts = this.fields.map((field) => [field.title, firstText(field)]).filter(([, text]) => text);
        return texts.slice(0, 2).map(([title, text]) => `${title}: ${text.slice(0, QUOTED_CHARACTERS)}`);
      },
    },
  });
}

/** The first words of a record, by which a person can tell it. */
export function quote(record) {
  const texts = (record?.fields ?? []).map(firstText);
  return texts.find(Boolean)?.slice(0, QUOTED_CHARACTERS) ?? "";
}

const firstText = (field) => (field.isImageType ? "" : textOf(field, TEXTS).split("\n\n")[0]);

function textOf({ content, settings }, parts) {
  return typeof content === "string" ? plain(content, settings.use_markdown, parts) : JSON.stringify(content);
}

/** The texts as they were written. Several are each given their label. */
function plain(content, isMarkdown, parts = `${TEXTS}, aside`) {
  if (!isMarkdown || !OUR_HTML.test(content)) return content;
  const html = parsed(content);
  if (!html.querySelector(TEXTS)) return "";
  const pieces = [...html.querySelectorAll(parts)].map(
    (part) => part.textContent + (part.matches(TEXTS) ? "\n\n" : "\n"),
  );
  return pieces.join("").replace(/\n\n$/, "");
}

function picturesOrText(content) {
  const { images, body } = parsed(content);
  return [...images].map((picture) => picture.src).join("\n") || body.textContent;
}

/** In a document of its own, where nothing loads or runs. */
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
