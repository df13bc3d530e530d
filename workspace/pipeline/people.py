"""The report's figures about people: their pace, their agreement, their use of suggestions, and the leaderboard."""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median

from workspace.curate import statistics, verdicts
from workspace.model import PREFERENCE, Json, Response, seen_from
from workspace.pipeline.judge import Answers, Judgement, Tally
from workspace.pipeline.work import Work

BREAK_SECONDS = 600
SCORES = {"a": 1.0, "b": 0.0, "tie": 0.5, "both-bad": 0.5}


def rate(hits: int, total: int) -> Json:
    return {"of": total} | statistics.as_json(
        "rate", statistics.share(hits, total) if total >= statistics.FEWEST else None
    )


def team_figures(work: Work, judgement: Judgement) -> Json:
    source_votes = [vote for vote in judgement.tally.votes if vote.from_source]
    votes = source_votes + judgement.answers.votes(with_finals=False)
    ballots = {question: verdicts.ballots(votes, question) for question in work.task.label_questions}
    figures = {"people": _people(judgement, ballots), **_suggestions(work, judgement)}
    if work.task.has_source_votes:
        figures |= _leaderboards(work, judgement.answers)
        # Alpha depends a little on which side is called A. Order by name, so that others can reproduce it.
        for item in work.dataset.items():
            cast, swapped = ballots[PREFERENCE][item.id], item.models[0] > item.models[1]
            cast.update({voter: seen_from(swapped, label) for voter, label in cast.items()})
    figures["agreement"] = {
        question: {"items": sum(len(labels) > 1 for labels in cast.values())}
        | statistics.as_json("alpha", statistics.krippendorff_alpha(labels.values() for labels in cast.values()))
        for question, cast in ballots.items()
    }
    return figures


def _leaderboards(work: Work, answers: Answers) -> Json:
    """From every vote, except that the lead's answer stands in for all others on its item."""
    battles = []
    for item in work.dataset.items():
        final = answers.finals.get(item.id)
        responses = [final] if final else answers.by_item.get(item.id, [])
        labels = [response.values[PREFERENCE] for response in responses if response.status == "submitted"]
        labels += [vote.value for vote in item.votes if not final]
        (first, second), (a, b) = item.models, map(len, item.answers)
        lead = (a - b) / max(a + b, 1)
        battles += [
            statistics.Battle(item.id, first, second, SCORES[label], lead) for label in labels if label in SCORES
        ]
    boards: Json = {}
    for key, control in (("leaderboard", False), ("leaderboard_length_controlled", True)):
        ratings = statistics.bradley_terry(battles, control)
        boards[key] = [{"model": model} | statistics.as_json("rating", rating) for model, rating in ratings.items()]
    return boards if boards["leaderboard"] else boards | {"leaderboard_note": statistics.NOT_ENOUGH}


def _people(judgement: Judgement, ballots: dict[str, verdicts.Ballots]) -> list[Json]:
    by_person: dict[str, list[Response]] = defaultdict(list)
    for response in judgement.answers.responses:
        by_person[response.username].append(response)
    people = []
    for name, responses in by_person.items():
        agrees, gold, sides = Counter[bool](), Counter[bool](), Counter[str]()
        for response in (response for response in responses if response.status == "submitted"):
            sides[str(response.values.get(PREFERENCE))] += 1
            final = judgement.answers.finals.get(response.item_id)
            if final and final.status == "discarded":
                continue  # the lead threw it out, and so named no right answer
            is_gold = final is not None
            # Agreeing with one's own lone vote says nothing. An open split counts against everyone in it: left out,
            # it would give every member of a pair 100%.
            compared = [
                str(response.values[question]) == judgement.tally.labels[question][response.item_id]
                for question, cast in ballots.items()
                if question in response.values and (is_gold or len(cast[response.item_id]) > 1)
            ]
            if compared:
                agrees[all(compared)] += 1
                gold[all(compared)] += is_gold
        times = [response.at for response in responses if response.at and response.status != "draft"]
        gaps = [gap for first, then in pairwise(times) if 0 < (gap := (then - first).total_seconds()) < BREAK_SECONDS]
        statuses = Counter(response.status for response in responses)
        people.append(
            {
                "name": name,
                "submitted": statuses["submitted"],
                "discarded": statuses["discarded"],
                "drafts": statuses["draft"],
                "median_seconds": round(median(gaps), 1) if len(gaps) >= 3 else None,
                "agrees_with_verdicts": rate(agrees[True], agrees.total()),
                "agrees_with_lead": rate(gold[True], gold.total()),
                "chooses_a": rate(sides["a"], sides["a"] + sides["b"]),
            }
        )
    return sorted(people, key=lambda person: -person["submitted"])


def _suggestions(work: Work, judgement: Judgement) -> Json:
    """How often an answer matched the suggestion that was shown, or hidden by an audit; and each model's record."""
    answers, dataset = judgement.answers, work.dataset
    people = Tally(work, answers)
    accepted = {"shown": Counter[bool](), "hidden": Counter[bool]()}
    models: dict[str, Counter[bool]] = defaultdict(Counter)
    for item in (item for item in dataset.items() if answers.has(item.id)) if answers.responses else ():
        opinion, draw = dataset.opinions.value.get(item.id), dataset.audit.value.get(item.id)
        for response in answers.by_item.get(item.id, ()):
            by_model = opinion and opinion.labels and response.at and response.at > opinion.at
            suggested = opinion.labels if opinion and by_model else work.task.source_labels(item)
            if suggested and response.status == "submitted":
                hidden = draw and not draw.answered_before
                accepted["hidden" if hidden else "shown"][
                    all(str(response.values.get(q)) == v for q, v in suggested.items())
                ] += 1
        if opinion and opinion.labels:
            decided = {question: people.labels[question].get(item.id) for question in opinion.labels}
            if None not in decided.values():
                models[opinion.model][decided == opinion.labels] += 1
    return {
        "suggestions_accepted": {when: rate(counts[True], counts.total()) for when, counts in accepted.items()},
        "models_agree_with_people": {
            model: rate(models[model][True], models[model].total())
            for model in sorted({o.model for o in dataset.opinions.value.values()})
        },
    }
