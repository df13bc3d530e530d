# Every key is described in docs/settings.md.
task: pairs
guidelines: pairs.md

# What the task needs, and the columns that can hold it. docs/formats.md lists the layouts that they make up.
columns:
  id: [id, idx, uid, uuid]
  image: [image, images, img_path, image_path, image_url]
  origin: [origin, origin_pre_dataset]
  prompt: [prompt, question, instruction, query]
  chosen: [chosen, response_chosen, chosen_response]
  rejected: [rejected, response_rejected, rejected_response]
  system: [system, system_prompt]
  history: history
  input: input
  conversations: [conversations, messages]

# Whether annotators can also correct the better answer's text. Answering then takes two keys.
rewrite: false

fields:
  - {name: prompt, title: Prompt}
  - {name: answers, title: Answers}

questions:
  - name: preference
    title: Which answer is better?
    labels: {a: A is better, b: B is better, tie: Equally good, both-bad: Both are bad, unusable: Cannot be judged}

metadata:
  - {name: origin, title: Origin}

embedding:
  model: sentence-transformers/all-MiniLM-L6-v2
  dimensions: 384
  vectors:
    - {name: prompt-vector, title: Prompt, text: prompt}
    - {name: preferred-answer-vector, title: Preferred answer, text: answer}

checks:
  image-missing: {action: drop}
  image-broken: {action: drop}
  image-poor: {action: flag, threshold: 32}
  image-misread: {action: flag, threshold: 200}
  empty-answer: {action: drop}
  identical-answers: {action: drop}
  degenerate-answer: {action: flag, threshold: 0.5}
  contradiction: {action: drop}
  possible-contradiction: {action: flag}
  near-duplicate: {action: drop, threshold: 0.8}
  paraphrase: {action: flag, threshold: 0.9}
  benchmark-leak: {action: drop, threshold: 0.8}
  possible-leak: {action: flag}
  personal-data: {action: drop}

# For the card. Add an entry for each file or `origin`, or one for `all`.
origins:
  all: {licence: not stated}
