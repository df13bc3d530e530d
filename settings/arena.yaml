# Every key is described in docs/settings.md.
task: arena
source: {dataset: llm-jp/llm-jp-chatbot-arena-conversations, config: 250616-260308, split: conversations}
guidelines: arena.md

# What the task needs, and the columns that can hold it. A row has two conversations, or a prompt and two responses.
# One with no winner is a battle that nobody has voted on.
columns:
  id: [id, question_id]
  model-a: model_a
  model-b: model_b
  conversation-a: conversation_a
  conversation-b: conversation_b
  image: [image, images]
  prompt: prompt
  response-a: response_a
  response-b: response_b
  winner: winner
  winner-a: winner_model_a
  winner-b: winner_model_b
  winner-tie: winner_tie
  judge: judge
  judge-hash: judge_hash
  language: language
  turn: turn
  period: period
  time: tstamp
  moderation: openai_moderation
  flagged: flagged
  other: [annoy, anony]

# How the source spells each label. The export writes the first spelling.
values:
  a: [model_a]
  b: [model_b]
  tie: [tie, tie (inconsistent)]
  both-bad: [tie (bothbad), both_bad]

# Collection periods, as YYMMDD-YYMMDD. The same judge id in two of them is two people.
periods: [250129-250211, 250616-260308]

fields:
  - {name: conversations, title: Conversations}

questions:
  - name: preference
    title: Which assistant is better? / どちらが優れていますか
    labels:
      a: A is better / Aが良い
      b: B is better / Bが良い
      tie: Equally good / 同程度
      both-bad: Both are bad / どちらも悪い
      unusable: Cannot be judged / 判定不能

metadata:
  - {name: language, title: Language}
  - {name: period, title: Period}
  - {name: turns, title: Turns, type: integer}
  - {name: flagged, title: Flagged by moderation}

embedding:
  model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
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
  near-duplicate: {action: drop}
  paraphrase: {action: flag, threshold: 0.9}
  benchmark-leak: {action: drop}
  possible-leak: {action: flag}
  flagged-unsafe: {action: drop}
  personal-data: {action: drop}

origins:
  250129-250211: &llm-jp
    by: human
    licence: llm-jp's prompts are CC BY 4.0; answers fall under each model's terms
  250616-260308: *llm-jp
  all: {licence: see the source's dataset card; answers fall under each model's terms}
