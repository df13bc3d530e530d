# A task of your own. Every key is described in docs/settings.md.
task: custom
guidelines: custom.md

# What annotators see. Each is a `text`, an `image` or a `chat`, from the column of its name or its `column`.
fields:
  - {name: text, title: Text}

# What they answer. A question's `column` holds the source's own answer, which is suggested.
questions:
  - name: label
    title: What is its tone?
    type: label_selection  # or multi_label_selection, rating, ranking, span or text
    labels: [positive, neutral, negative]
    column: label

metadata:
  - {name: origin, title: Origin}

embedding:
  model: sentence-transformers/all-MiniLM-L6-v2
  dimensions: 384
  vectors:
    - {name: text-vector, title: Text, text: all}

checks:
  image-missing: {action: drop}
  image-broken: {action: drop}
  personal-data: {action: drop}

# For the card. Add an entry for each file or `origin`, or one for `all`.
origins:
  all: {licence: not stated}
