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
PRIOR_WEIGHTS = {
    "no side": 0.5,
    "judge contradicted itself": 1.0,
    "gap without a side": 0.5,
    "gap on this prompt without a side": 0.5,
    "upset": 0.5,
    "upset on this prompt": 0.5,
    "shorter preferred": 0.3,
    "margin": -0.5,
}

Features = dict[str, float]


class Standings:
    """How each model fares in the source's votes, overall and on each prompt."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._wins: Counter[tuple[str, int | None]] = Counter()
        self._losses: Counter[tuple[str, int | None]] = Counter()
        for item in items:
            for side in ("ab".index(vote.value) for vote in item.votes if vote.value in ("a", "b")):
                for prompt in (None, hash(item.prompt)):
                    self._wins[item.models[side], prompt] += 1
                    self._losses[item.models[1 - side], prompt] += 1

    def lead(self, item: Item, side: int, on_this_prompt: bool) -> float:
        """The log odds by which one side's model is ahead of the other's, in votes on other items."""
        own = Counter(vote.value for vote in item.votes)
        keys = [(model, hash(item.prompt) if on_this_prompt else None) for model in item.models]
        strength = [
            math.log((self._wins[key] - own["ab"[i]] + 1) / (self._losses[key] - own["ba"[i]] + 1))
            for i, key in enumerate(keys)
        ]
        return strength[side] - strength[1 - side]


def features(item: Item, labels: Mapping[str, str], metadata: Mapping[str, object], standings: Standings) -> Features:
    found = {f"{name}={value}": 1.0 for name, value in metadata.items() if isinstance(value, str | int)}
    found["length"] = math.log1p(sum(map(len, item.answers))) / 4
    if len(item.answers) != 2:
        return found | {f"{question}={label}": 1.0 for question, label in labels.items()}
    label = labels.get(PREFERENCE)
    first, second = (1, 0) if label == "b" else (0, 1)
    shorter = math.log((len(item.answers[second]) + 20) / (len(item.answers[first]) + 20))
    upset, upset_here = (standings.lead(item, second, here) for here in (False, True)) if item.models else (0.0, 0.0)
    if label not in ("a", "b"):
        found |= {"no side": 1, "judge contradicted itself": item.unsure, "length gap without a side": abs(shorter)}
        found |= {"gap without a side": abs(upset), "gap on this prompt without a side": abs(upset_here)}
        return found | {f"no side with {model}": 1 for model in item.models}
    found |= {
        "upset": upset,
        "upset on this prompt": upset_here,
        "shorter preferred": shorter,
        "margin": item.margin or 0,
    }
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
