"""How likely the source is to be wrong about an item: a prior from its shape, then what answers so far have shown."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from workspace.model import PREFERENCE, Item

FEWEST_OF_EACH = 5
PRIOR_ANSWERS = 50  # with this many answers, what was learned counts as much as the prior
BASE_LOG_ODDS = -1.5
PRIOR_WEIGHTS = {"no side": 1.5, "gap without a side": 0.5, "upset": 0.5, "shorter preferred": 0.3, "margin": -0.5}

Features = dict[str, float]


def model_strengths(items: Iterable[Item]) -> dict[str, float]:
    """Each model's log odds of winning a source vote."""
    wins: Counter[str] = Counter()
    losses: Counter[str] = Counter()
    for item in items:
        for side in ("ab".index(vote.value) for vote in item.votes if vote.value in ("a", "b")):
            wins[item.models[side]] += 1
            losses[item.models[1 - side]] += 1
    return {model: math.log((wins[model] + 1) / (losses[model] + 1)) for model in wins + losses}


def features(
    item: Item, labels: Mapping[str, str], metadata: Mapping[str, object], strengths: Mapping[str, float]
) -> Features:
    found = {f"{name}={value}": 1.0 for name, value in metadata.items() if isinstance(value, str | int)}
    found["length"] = math.log1p(sum(map(len, item.answers))) / 4
    if len(item.answers) != 2:
        return found | {f"{question}={label}": 1.0 for question, label in labels.items()}
    label = labels.get(PREFERENCE)
    first, second = (1, 0) if label == "b" else (0, 1)
    shorter = math.log((len(item.answers[second]) + 20) / (len(item.answers[first]) + 20))
    upset = strengths.get(item.models[second], 0) - strengths.get(item.models[first], 0) if item.models else 0
    if label not in ("a", "b"):
        found |= {"no side": 1, "gap without a side": abs(upset), "length gap without a side": abs(shorter)}
        return found | {f"no side with {model}": 1 for model in item.models}
    found |= {"upset": upset, "shorter preferred": shorter, "margin": item.margin or 0}
    return found | {f"{role} {item.models[i]}": 1 for role, i in (("won", first), ("lost", second)) if item.models}


def risks(items: Iterable[Features], wrong: Sequence[bool | None]) -> NDArray[np.float64]:
    """A probability for each item. `wrong` holds what people found, and None where nobody has looked."""
    known = np.array([index for index, answer in enumerate(wrong) if answer is not None], int)
    answers = np.array([wrong[index] for index in known], bool)
    if min(answers.sum(), (~answers).sum()) < FEWEST_OF_EACH:
        odds = [sum(weight * item.get(name, 0) for name, weight in PRIOR_WEIGHTS.items()) for item in items]
        return _probability(BASE_LOG_ODDS + np.array(odds))

    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    vectorizer = DictVectorizer(sort=False)
    matrix = vectorizer.fit_transform(items).tocsr()
    prior = BASE_LOG_ODDS + matrix @ np.array([PRIOR_WEIGHTS.get(name, 0) for name in vectorizer.feature_names_])
    learned = LogisticRegression(C=0.3, max_iter=300).fit(matrix[known], answers).decision_function(matrix)
    trust = len(known) / (len(known) + PRIOR_ANSWERS)
    return _probability(trust * learned + (1 - trust) * prior)


def _probability(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-log_odds))
