"""python -m benchmarks.selection DATA_FOLDER [NAME ...]: the error in the half that is kept, over the error in all.

GPT-4's verdicts are the source and people's votes the truth. With answers, both errors are among the unread rows.
"""

import hashlib
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harness import labelled_pairs
from harness.labelled_pairs import Pair
from harness.plain_pairs import fates_with, push_pairs, vote
from workspace.enrich.vectors import embed
from workspace.home.dataset import Dataset
from workspace.judging import preference
from workspace.judging.selection import LONGER, NEITHER, Pool, Selection, longer_wins
from workspace.judging.text_features import identities
from workspace.model import Mask, silent

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ANSWERS, DRAWS = (0, 20, 50, 100, 200), 20
SETS = {"mt_bench": labelled_pairs.mt_bench, "llmfao": labelled_pairs.llmfao}


def push(name: str, pairs: list[Pair], home: Path) -> tuple[Dataset, list[Pair]]:
    """The dataset, and the pair that each of its items is."""
    rows = ({"prompt": pair.prompt, "chosen": pair.chosen, "rejected": pair.rejected} for pair in pairs)
    dataset = push_pairs(name, rows, home)
    return dataset, [pairs[row] for row in dataset.items.first_rows]


def ours(dataset: Dataset, pairs: list[Pair], answers: int, seed: int = 0) -> tuple[float, float, float]:
    """After so many answers on random items: the ratio of errors, that of the same rows without the answers, and the
    mean risk less the true error."""
    read = np.random.default_rng(seed).permutation(len(pairs))[:answers].tolist()
    fates = fates_with(dataset, [vote(dataset, position, "person", pairs[position].truth) for position in read])
    wrong, unread = np.array([pair.is_wrong for pair in pairs]), Pool(fates).unread
    lengths = longer_wins(fates, dataset.items.labels)[unread]
    with_answers, without = (
        wrong[unread][best_half(-known.forecast.chances[unread], lengths)].mean() / wrong[unread].mean()
        for known in (fates, fates_with(dataset, []))
    )
    return with_answers, without, fates.forecast.chances[unread].mean() - wrong[unread].mean()


@cache
def vectors_of(texts: tuple[str, ...]) -> dict[str, NDArray[np.float32]]:
    return dict(zip(texts, embed(MODEL, texts), strict=True))


def cleanlab(pairs: list[Pair], groups: NDArray[np.uint64] | None) -> NDArray[np.float64]:
    """Its label quality, by its usual recipe: a cross-validated logistic regression on sentence vectors."""
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, KFold, cross_val_predict

    vectors = vectors_of(tuple(sorted({text for pair in pairs for text in (pair.chosen, pair.rejected)})))
    labels = np.random.default_rng(0).integers(0, 2, len(pairs))
    features = np.array([vectors[pair.chosen] - vectors[pair.rejected] for pair in pairs]) * (2 * labels - 1)[:, None]
    folds = KFold(5, shuffle=True, random_state=0) if groups is None else GroupKFold(5)
    chances = cross_val_predict(LogisticRegression(), features, labels, groups=groups, cv=folds, method="predict_proba")
    return get_label_quality_scores(labels, chances)


def best_half(quality: NDArray[np.float64], strata: NDArray[np.int64]) -> Mask:
    kept = np.zeros(len(quality), bool)
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        kept[members[np.argsort(-quality[members])[: len(members) // 2]]] = True
    return kept


def by_rows(dataset: Dataset, rows: list[Pair], quality: NDArray[np.float64]) -> float:
    """The ratio of errors, with length held, where a pair that the source repeats counts each time."""
    positions, wrong = dataset.rows.positions, np.array([row.is_wrong for row in rows])
    lengths = np.sign([len(row.chosen) - len(row.rejected) for row in rows])
    return wrong[best_half(quality[positions], lengths)].mean() / wrong.mean()


def opening(pair: Pair) -> str:
    """Both turns of a conversation have the same one."""
    return pair.prompt.partition("\n\n")[0]


def by_parts(dataset: Dataset, pairs: list[Pair]) -> str:
    """With no answers: the ratio among the pairs of every other prompt, among the rest, and among all."""
    openings = [opening(pair) for pair in pairs]
    shuffled = sorted(set(openings), key=lambda text: hashlib.sha256(text.encode()).hexdigest())
    first = np.isin(openings, shuffled[::2])
    fates, wrong = fates_with(dataset, []), np.array([pair.is_wrong for pair in pairs])
    quality, lengths = -fates.forecast.chances, longer_wins(fates, dataset.items.labels)
    parts = {"the first part of the prompts": first, "the second": ~first, "all": first | ~first}
    return ", ".join(
        f"{name} {wrong[part][best_half(quality[part], lengths[part])].mean() / wrong[part].mean():.3f}"
        for name, part in parts.items()
    )


def measure(label: str, dataset: Dataset, rows: list[Pair], groups: NDArray[np.uint64] | None) -> None:
    pairs = [rows[row] for row in dataset.items.first_rows]
    preference.fit(dataset, silent, groups)
    wrong = np.array([pair.is_wrong for pair in pairs])
    print(f"{label}: {len(pairs):,} pairs, {wrong.mean():.1%} wrong")
    print(f"  {by_parts(dataset, pairs)}")
    for answers in ANSWERS:
        found = [ours(dataset, pairs, answers, seed) for seed in range(DRAWS if answers else 1)]
        ratios, without, biases = np.array(found).T
        changes = ratios - without
        spread = f"{changes.mean():+.3f} by the answers, from {changes.min():+.3f} to {changes.max():+.3f}"
        print(f"  {answers:3} answers: {ratios.mean():.3f} ({spread}); mean risk less error {biases.mean():+.3f}")
    selection = Selection(Pool(fates_with(dataset, [])))
    lengths, quality = selection.lengths, cleanlab(pairs, groups)
    scores = {"ours": -selection.pool.fates.forecast.chances, "cleanlab, length held": quality}
    for name, score in scores.items():
        print(f"  {name}, over all {len(rows):,} rows: {by_rows(dataset, rows, score):.3f}")
    halves = {
        "all": np.ones(len(pairs), bool),
        "ours": selection.kept(len(pairs) // 2),
        "cleanlab": best_half(quality, np.zeros_like(lengths)),
        "cleanlab, length held": best_half(quality, lengths),
    }
    for name, kept in halves.items():
        longer = (lengths[kept & (lengths != NEITHER)] == LONGER).mean()
        print(f"  {name}: {wrong[kept].mean() / wrong.mean():.3f}, and the longer answer wins {longer:.1%}")


def main(data: Path, names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as home:
        for name in names or SETS:
            dataset, pairs = push(name, rows := SETS[name](data / name), Path(home))
            measure(name, dataset, rows, None)
            openings = identities([opening(pair) for pair in pairs])
            measure(f"{name}, folds split by prompt", dataset, rows, openings)
        if not names:
            dataset, _ = push("gpt3", rows := labelled_pairs.llmfao(data / "llmfao", "gpt3"), Path(home))
            measure("llmfao, with GPT-3.5 as the source", dataset, rows, None)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
