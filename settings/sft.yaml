# Every key is described in docs/settings.md.
task: sft
guidelines: sft.md

# What the task needs, and the columns that can hold it: a prompt and an answer, or one conversation.
columns:
  id: [id, idx, uid, uuid]
  image: [image, images, img_path, image_path, image_url]
  origin: origin
  prompt: [prompt, question, instruction, query]
  answer: [output, response, answer, completion]
  system: [system, system_prompt]
  history: history
  input: input
  conversations: [conversations, messages]

fields:
  - {name: prompt, title: Prompt}
  - {name: answer, title: Answer}

questions:
  - name: verdict
    title: Is the answer fit to train on, as it was written?
    labels: {accept: Accept, reject: Reject, unusable: Cannot be judged}
  - name: rewrite
    type: text
    required: false
    title: The answer (rewrite it to correct it)

metadata:
  - {name: origin, title: Origin}

embedding:
  model: sentence-transformers/all-MiniLM-L6-v2
  dimensions: 384
  vectors:
    - {name: prompt-vector, title: Prompt, text: prompt}
    - {name: answer-vector, title: Answer, text: answer}

checks:
  image-missing: {action: drop}
  image-broken: {action: drop}
  image-poor: {action: flag, threshold: 32}
  image-misread: {action: flag, threshold: 200}
  empty-answer: {action: drop}
  degenerate-answer: {action: flag, threshold: 0.5}
  near-duplicate: {action: drop, threshold: 0.8}
  paraphrase: {action: flag, threshold: 0.9}
  benchmark-leak: {action: drop, threshold: 0.8}
  possible-leak: {action: flag}
  personal-data: {action: drop}

# For the card. Add an entry for each file or `origin`, or one for `all`.
origins:
  all: {licence: not stated}
