// What each key does, and where.

import { takeBack } from "./answers.js";
import { named, patch, withMethod } from "./argilla.js";
import { button } from "./dom.js";
import { toggleKeyList } from "./keylist.js";
import { toggleAsWritten } from "./markdown.js";
import { openNote } from "./notes.js";
import { closeZoom } from "./pictures.js";
import { screen } from "./screen.js";
import { SCROLL_KEYS, scrollRecord } from "./scrolling.js";

// An Enter this soon after a number key was meant for the record that the number has already submitted.
const HABIT_MS = 400;
const TEXT_INPUTS = "textarea, [contenteditable=true], input:not([type=checkbox], [type=radio])";
const CONTROLS = "button, a, summary, li[tabindex]";
const LABELS = ".questions-form .input-button input";
// A label of which several can be chosen is square.
const TICK_BOXES = "input:has(+ * .square), input:not(.questions input)";
const COMMANDS = { z: takeBack, n: openNote, r: toggleAsWritten, "?": toggleKeyList };

let submittedAt = 0;
let hasJustSearched = false;
let lastLabel = null;

const isTyping = (target) => target.matches(TEXT_INPUTS);
const isMenuOpen = () => Boolean(document.querySelector(".dropdown__content:not(.fade-leave-active), .ws-keys[open]"));
const form = () => document.querySelector(".questions-form")?.__vue__;

export function mendKeys() {
  addEventListener("keydown", onKey, true);
  addEventListener("pointerdown", () => {
    hasJustSearched = false;
  });
  addEventListener("focusin", ({ target }) => {
    if (target.matches(LABELS)) lastLabel = target;
  });
  // A click in the record must leave Enter to the form.
  addEventListener("click", ({ target, detail }) => detail && target.closest(".record__content summary")?.blur());
  mendForm();
  mendNumberKeys();
  patch(named("Pagination"), {
    methods: {
      onPressKeyboardShortcuts(original, event) {
        if (!isTyping(event.target) && !event.altKey && !isMenuOpen()) original(event);
      },
    },
  });
  patch(named("DatasetFilters"), {
    mounted() {
      this.$el.querySelector(".filters--right").before(button("Note", openNote), button("? Keys", toggleKeyList));
    },
  });
}

function mendForm() {
  patch(withMethod("handleGlobalKeys"), {
    methods: {
      handleGlobalKeys(original, event) {
        if (event.repeat || isTyping(event.target) || isMenuOpen()) return;
        if (event.key !== "Enter") return original(event);
        if (event.target.closest(CONTROLS) || Date.now() - submittedAt < HABIT_MS) return;
        // The keypad's Enter has another code.
        if (!event.shiftKey && !event.isComposing) this.onSubmit();
      },
      autoSubmitWithKeyboard() {},
    },
    created() {
      // A record that arrives must not take the focus from a search that is being typed.
      if (document.activeElement.matches(".search-area input")) this.autofocusPosition = null;
    },
  });
}

function mendNumberKeys() {
  // Argilla toggles a label. Unticking it first makes its number always choose it.
  function choose(input, original) {
    if (input?.checked) input.click();
    original();
    if (!input || screen.isBulk || form()?.record.questions.length !== 1) return;
    submittedAt = Date.now();
    form().onSubmit();
  }
  patch(named("LabelSelectionComponent"), {
    methods: {
      selectByKeyCode(original, event, number) {
        if (this.multiple) return original(event, number);
        const input = this.$refs.options.find(({ dataset }) => dataset.keyboard === number);
        choose(input, () => original(event, number));
      },
    },
  });
  patch(withMethod("answerRatingFor"), {
    methods: {
      selectByKeyCode(original, number) {
        const option = this.options.find(({ value }) => String(value) === number);
        choose(option && document.getElementById(option.id), () => original(number));
      },
    },
  });
}

/** Runs before any of Argilla's handlers. */
function onKey(event) {
  if (!screen.view || !event.isTrusted || event.altKey || event.target.closest(".ws-note")) return;
  const wasSearching = hasJustSearched;
  hasJustSearched = event.target.matches(".search-area input") || (wasSearching && event.key === "Backspace");
  if (isTyping(event.target)) return saveDraftFromBox(event);
  if (hasJustSearched) return typeInto(document.querySelector(".search-area input"), event);
  if (isForOutlinedBox(event)) return editBox(event);
  if (runCommand(event)) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** Returns whether the key has been dealt with. */
function runCommand(event) {
  const { key, target } = event;
  if (key === "Escape") closeZoom();
  const command = COMMANDS[key.toLowerCase()];
  const hasModifier = event.ctrlKey || event.metaKey;
  // A long list of labels has a search, which takes any letter.
  const isForSearch = target.closest(".questions .container")?.querySelector(".component-header");
  if (command && (hasModifier ? key === "z" : !isForSearch)) {
    if (!event.repeat) command();
    return true;
  }
  if (hasModifier || isMenuOpen()) return false;
  if (/^\d$/.test(key)) return pressNumber(event);
  if (!(key in SCROLL_KEYS) || (key === " " && target.closest(`${CONTROLS}, ${TICK_BOXES}`))) return false;
  scrollRecord(event);
  return true;
}

/** Hand the key to the question that last had the focus. */
function pressNumber({ key, code, repeat, target, shiftKey }) {
  if (repeat || screen.isBusy || !screen.record) return true;
  const isInQuestion = target.closest(".questions") && !shiftKey;
  const label = lastLabel?.isConnected ? lastLabel : document.querySelector(LABELS);
  // A span question listens for numbers everywhere.
  if (isInQuestion || !label || screen.record.questions.some((question) => question.isSpanType)) return false;
  label.focus();
  label.dispatchEvent(new KeyboardEvent("keydown", { key, code, bubbles: true, cancelable: true }));
  return true;
}

function isForOutlinedBox({ key, target, ctrlKey, metaKey }) {
  const isEditingKey = ctrlKey || metaKey ? key === "v" : key.length === 1;
  const isBox = target.matches(".questions .container:has(> [role=textbox])");
  return isBox && (isEditingKey || ["Backspace", "Delete", "Process"].includes(key));
}

function editBox(event) {
  const text = event.target.querySelector("[contenteditable]");
  if (text) {
    typeInto(text, event);
    getSelection().selectAllChildren(text);
    getSelection().collapseToEnd();
  } else {
    // A box that shows Markdown has no editor until it is opened.
    event.target.querySelector("[role=textbox]").click();
    event.stopPropagation();
  }
}

/** The browser gives the key to whatever has the focus once the handlers have run. */
function typeInto(input, event) {
  input.focus();
  event.stopPropagation();
}

/** The editor keeps every key to itself, so Ctrl+S would save the web page. */
function saveDraftFromBox(event) {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !event.target.closest(".questions-form")) return;
  event.preventDefault();
  form().onSaveDraft();
}
