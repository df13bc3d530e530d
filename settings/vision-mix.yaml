# Every key is described in docs/settings.md.
task: vision-mix
source: {dataset: NiuTrans/vision-feedback-mix-binarized}
guidelines: vision-mix.md

# What the task needs, and the columns that can hold it. It reads every layout that the task `pairs` does.
columns:
  id: [id, idx]
  image: [image, images, img_path, image_path]
  image-path: [image_path, img_path]
  origin: origin_pre_dataset
  prompt: [question, prompt, instruction, query]
  chosen: [chosen, response_chosen]
  rejected: [rejected, response_rejected, rejected_response]
  system: [system, system_prompt]
  history: history
  input: input
  # The layouts of the mix and of its other sources.
  conversations: [conversations, messages]
  rejected-conversations: rejected_conversations
  output-1: output_1
  output-2: output_2
  preference: preference
  completions: completions
  text: text
  upstream-origin: origin_dataset

# How the `preference` column spells output 1 (a) and output 2 (b).
values:
  a: ["1"]
  b: ["2"]

# Decides which of VLFeedback's lower-rated answers is the dispreferred one.
seed: 0

# Whether annotators can also correct the better answer's text. Answering then takes two keys.
rewrite: false

fields:
  - {name: prompt, title: Image and prompt}
  - {name: answers, title: Answers}

questions:
  - name: preference
    title: Which answer is better?
    labels: {a: A is better, b: B is better, tie: Equally good, both-bad: Both are bad, unusable: Cannot be judged}

metadata:
  - {name: origin, title: Origin}
  - {name: instruction-category, title: Category}

embedding:
  model: sentence-transformers/all-MiniLM-L6-v2
  dimensions: 384
  vectors:
    - {name: prompt-vector, title: Prompt, text: prompt}
    - {name: preferred-answer-vector, title: Preferred answer, text: answer}

# A prompt gets the category whose descriptions and examples are closest to its vector.
categories:
  description:
    - Describe the image in detail.
    - What do you see in this picture?
    - Give a short caption for this photo.
    - Summarize what is happening in the scene.
    - What are the key elements of the image?
  identification:
    - What is this object called?
    - What kind of animal, plant, food or vehicle is this?
    - What breed or species is shown?
    - What is the man holding?
    - Is there a chair in the image?
  attributes:
    - What color is the shirt?
    - What is it made of?
    - What shape, size or pattern does it have?
    - Is the door open or closed?
    - What is she wearing?
  counting:
    - How many people are there?
    - Count the objects in the image.
    - What is the number of items shown?
  spatial:
    - Where is the object located in the image?
    - What is to the left or right of it?
    - Is it in front of, behind, above or under the other one?
    - Which one is closer to the camera?
  reading-text:
    - What does the sign say?
    - Read the text written in the image.
    - What is the title and the author of this book?
    - What brand name or number is on the label?
    - Translate the words in the picture.
  charts-and-math:
    - What trend does this chart or graph show?
    - Which value in the table is the highest?
    - Solve the equation in the figure.
    - Calculate the angle, area or percentage.
    - Explain this diagram.
  reasoning:
    - Why is this happening?
    - What will probably happen next?
    - What can be inferred about the situation?
    - What is unusual or funny about this image?
    - What is the likely reason or purpose?
  knowledge:
    - What is the history of this landmark?
    - Who painted this artwork, and in what period?
    - In which country or city is this?
    - Tell me facts about this and where it comes from.
    - Which movie or game is this character from?
  people:
    - How is this person feeling?
    - What emotion does the facial expression show?
    - What are the people doing?
    - What is the relationship between these people?
    - What does this gesture mean?
  advice:
    - How do I make, fix or use this?
    - Give me a recipe or step-by-step instructions.
    - What would you recommend that I do?
    - What safety precautions should be taken?
    - Suggest ways to improve or decorate this.
  creative-writing:
    - Write a poem about this image.
    - Write a short story inspired by the picture.
    - Come up with a catchy title or slogan.
    - Compose an advertisement or a social media post.
    - Imagine a dialogue between the characters.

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

# Any usual spelling of these five is recognised, such as RLAIF-V or vlfeedback.
origins:
  zhiqings/LLaVA-Human-Preference-10K: {agent: llava-rlhf-human-raters, by: human, licence: see its dataset card}
  MMInstruction/VLFeedback: {agent: GPT-4V, by: model, licence: see its dataset card}
  YiyangAiLab/POVID_preference_data_for_VLLMs: {agent: povid-construction, licence: see its dataset card}
  openbmb/RLHF-V-Dataset: {agent: rlhf-v-human-raters, by: human, licence: CC BY-NC 4.0, non_commercial: true}
  openbmb/RLAIF-V-Dataset: {agent: rlaif-v-model, by: model, licence: CC BY-NC 4.0, non_commercial: true}
