# The settings of the battles that `workspace compare` makes. It takes `comparison.reference`, `origins` and
# `benchmark` from the benchmark. Every key is described in docs/settings.md.
task: arena
guidelines: compare.md
comparison: {reference: gpt-4-reference}
benchmark: true

columns:
  id: question_id
  model-a: model_a
  model-b: model_b
  conversation-a: conversation_a
  conversation-b: conversation_b
  image: images
  winner: winner

values:
  a: [model_a]
  b: [model_b]
  tie: [tie]
  both-bad: [tie (bothbad)]

fields:
  - {name: conversations, title: Instruction and answers}

questions:
  - name: preference
    title: Which answer follows the instruction better?
    labels:
      a: A is better
      b: B is better
      tie: Equally good
      both-bad: Both are bad
      unusable: Cannot be judged

metadata:
  - {name: instruction-category, title: Category, column: instruction_category}

# No check of an answer's quality: a poor answer has to lose its battles, not be spared them.
checks:
  identical-answers: {action: drop}
  personal-data: {action: drop}
