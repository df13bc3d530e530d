"""python -m benchmarks.categories VISIT_BENCH.csv: how often the inferred category is the labelled one.

The rows are a seeded sample of 100, model-labelled after the descriptions in settings/vision-mix.yaml were written
and before any inferred category was seen.
"""

import csv
import sys
from pathlib import Path

from workspace.enrich.vectors import Categories, embed
from workspace.settings import load_settings, settings_path

# fmt: off
MODEL_LABELLED = {
    "description": [16, 76, 243, 420],
    "identification": [19, 95, 195, 247, 249, 444, 448],
    "attributes": [41, 93, 244, 361],
    "counting": [266, 298, 458],
    "spatial": [265, 414, 483],
    "reading-text": [14, 333],
    "charts-and-math": [133, 227, 341, 415],
    "reasoning": [64, 96, 141, 142, 145, 150, 188, 208, 256, 288, 294, 308, 313, 327, 338, 340, 394, 408, 430, 455, 459,
                  520, 533, 545],
    "knowledge": [1, 45, 63, 66, 75, 82, 97, 101, 268, 297, 366, 453, 497, 501, 505, 516, 569, 575, 577],
    "people": [223, 324, 349, 431, 472, 523],
    "advice": [103, 111, 127, 143, 209, 276, 310, 323, 336, 347, 362, 387, 424, 428, 488, 494, 502, 542],
    "creative-writing": [35, 200, 267, 317, 358, 529],
}
# fmt: on

if __name__ == "__main__":
    settings = load_settings(settings_path("vision-mix"))
    assert settings.embedding is not None
    model = settings.embedding.model
    with Path(sys.argv[1]).open(encoding="utf-8") as file:
        prompts = [row["instruction"] for row in csv.DictReader(file)]
    labels = {row: category for category, rows in MODEL_LABELLED.items() for row in rows}
    categories = Categories({name: embed(model, texts) for name, texts in settings.categories.items()})
    inferred = categories.of(embed(model, [prompts[row] for row in labels]))
    print(f"{sum(map(str.__eq__, inferred, labels.values()))} of {len(labels)}")
