// Reading and filling a record's form.

export const textAnswers = (record) => record.questions.filter((q) => q.isTextType).map((q) => q.answer);

export const hasTypedText = (record) => textAnswers(record).some((text) => text.value !== (text.originalValue ?? ""));

/** As the server takes them. */
export function valuesOf(record) {
  const answered = record.questions.filter(({ answer }) => answer.isValid || answer.isPartiallyValid);
  return Object.fromEntries(answered.map(({ name, answer }) => [name, { value: answer.valuesAnswered }]));
}

export function fill(record, values) {
  for (const { name, answer, isTextType } of record.questions) {
    if (isTextType) answer.value = values[name]?.value ?? "";
    else if (values[name]) answer.fill(values[name]);
  }
}
