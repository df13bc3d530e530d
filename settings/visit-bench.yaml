# Every key is described in docs/settings.md.
task: visit-bench
source: {dataset: mlfoundations/VisIT-Bench, split: test}
guidelines: visit-bench.md

# Whether the home's other datasets are checked against this one for leaks.
benchmark: true

# What the task needs, and the columns that can hold it. Letter case, spaces and hyphens do not matter.
columns:
  image: [image, images]
  instruction: instruction
  caption:
    - instruction_conditioned_caption
    - instruction-conditioned-caption
    - image_dense_captions
    - image_dense_caption
    - images_dense_captions
  prediction: [gpt4_prediction, gpt4-prediction.suggestion]
  correct: [human_ratings_gpt4_correct, human-ratings-gpt4-correct.suggestion]
  problem-in-caption: [human_ratings_problem_in_caption, human-ratings-problem-in-caption.suggestion]
  problem-in-prediction: [human_ratings_problem_in_gpt4, human-ratings-problem-in-gpt4.suggestion]
  other: [visual, reference_output, public_images_metadata, is_multiple_images, images_blip2_captions]

# How the source spells each label.
values:
  "true": ["true", "yes", "1"]
  "false": ["false", "no", "0"]

fields:
  - {name: image, title: Image}
  - {name: instruction, title: Instruction}
  - {name: instruction-conditioned-caption, title: Caption that GPT-4 was given in place of the image}

questions:
  - name: human-ratings-gpt4-correct
    title: Is GPT-4's answer correct as it was written?
    labels: {"true": "Yes", "false": "No"}
  - name: human-ratings-problem-in-caption
    title: Is something wrong or missing in the caption?
    labels: {"true": "Yes", "false": "No"}
  - name: human-ratings-problem-in-gpt4
    title: Did GPT-4 make a mistake of its own?
    labels: {"true": "Yes", "false": "No"}
  - name: gpt4-prediction
    type: text
    required: false
    title: GPT-4's answer (rewrite it to correct it)

metadata:
  - {name: instruction-category, title: Category, column: instruction_category}

embedding:
  model: sentence-transformers/all-MiniLM-L6-v2
  dimensions: 384
  vectors:
    - {name: instruction-vector, title: Instruction, text: prompt}
    - {name: instruction-conditioned-caption-vector, title: Caption, text: caption}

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

prediction_agent: gpt-4
origins:
  all:
    agent: visit-bench-human-raters
    by: human
    licence: CC BY 4.0 (VisIT-Bench, by Bitton, Bansal, Hessel and others); each image has its own, in public_images_metadata
