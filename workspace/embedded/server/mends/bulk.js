// The bulk view has one form for all the ticked records, but a text is about one.

import { wasAccepted } from "./answers.js";
import { named, patch, withMethod } from "./argilla.js";
import { textAnswers } from "./form.js";
import { say } from "./notices.js";
import { screen } from "./screen.js";

const hasText = (record) => textAnswers(record).some((text) => text.value.trim());

function clearText(record) {
  for (const text of textAnswers(record)) text.clear();
}

export function mendBulkView() {
  async function act(original) {
    const { record } = this;
    if (!hasText(record)) clearText(record);
    else if (this.affectAllRecords || this.selectedRecords.length > 1) {
      return say("Nothing was saved: a text can go to only one record. Tick just that one, or empty the box.");
    }
    if (screen.isBusy) return;
    await original();
    if (wasAccepted()) clearText(record);
  }
  patch(withMethod("toggleAllRecords"), { methods: { onSubmit: act, onDiscard: act, onSaveDraft: act } });

  // The form starts from the page's first record, which may already have a text of its own.
  patch(withMethod("handleGlobalKeys"), {
    created() {
      if (this.isBulkMode) this.$watch("record", clearText, { immediate: true });
    },
  });

  function leave(original, criteria) {
    if (!screen.record || !screen.isBulk || !hasText(screen.record)) return original(criteria);
    criteria.rollback();
    say("The box has a text in it. Save it to one record, or empty the box, before you move on.");
  }
  patch(named("RecordFeedbackTaskAndQuestionnaire"), {
    methods: { onChangeRecordPage: leave, onChangeRecordFilter: leave },
  });
}
