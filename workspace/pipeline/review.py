"""Putting disputed items in front of the lead, in a dataset of their own that annotators cannot open."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from workspace.display import html
from workspace.model import Progress, silent
from workspace.pipeline.judge import judge
from workspace.pipeline.publish import build_record
from workspace.pipeline.schema import review_schema
from workspace.pipeline.work import HomePath, Work, batched, changing, store_at


@dataclass(frozen=True)
class ReviewResult:
    dataset: str
    disputed: int
    settled: int


def review(name: str, *, home: HomePath = None, progress: Progress = silent) -> ReviewResult:
    """Fill the dataset `NAME-review` with the items whose votes are split. An answer given there is final."""
    with changing(name, home, progress) as work:
        judgement = judge(work)
        disputed = {
            item_id
            for item_id, outcome in judgement.outcomes.items()
            if "disputed" in (outcome.review, outcome.reason) and item_id not in judgement.answers.finals
        }
        result = ReviewResult(work.review_name, len(disputed), len(judgement.answers.finals))
        if not disputed and not work.review_store:
            return result
        work.manifest.review = work.review_location
        store = store_at(work.home, work.review_name, work.manifest.review)
        if not store.locate():
            store.create(review_schema(work.manifest.schema or work.task.schema(1)))
        work.manifest.review.dataset_id = store.locate()
        work.dataset.save()
        # Further votes can settle a dispute. Its record goes, unless the lead has begun on it.
        store.remove(store.record_ids() - disputed - {response.item_id for response in store.responses()})

        names = {response.user_id: response.username for response in judgement.answers.responses}
        cast: dict[str, dict[str, dict[str, object]]] = defaultdict(lambda: defaultdict(dict))
        for vote in judgement.tally.votes:
            voter = names.get(vote.voter) or work.home.pseudonym("source", vote.voter)
            cast[vote.item_id][voter][vote.question] = vote.value
        findings = work.findings()
        for items in batched((item for item in work.dataset.items() if item.id in disputed), 100):
            facts = work.images.facts(picture.sha for item in items for picture in item.pictures)
            records = [build_record(work, store, item, facts, findings.get(item.id, [])) for item in items]
            for item, record in zip(items, records, strict=True):
                source = {"the source": item.labels} if item.labels else {}
                record.fields = {"votes": _votes(work, source | cast[item.id], item.answers)} | (record.fields or {})
                # No label is pre-selected for the lead.
                record.suggestions = {
                    q: s for q, s in (record.suggestions or {}).items() if q not in work.task.label_questions
                }
            list(store.write([records]))
    return result


def _votes(work: Work, by_voter: Mapping[str, Mapping[str, object]], original: list[str]) -> str:
    questions = {question["name"]: question for question in (work.manifest.schema or work.task.schema(1)).questions}

    def in_words(name: str, value: object) -> str:
        options = {
            str(option["value"]): option.get("text") for option in questions[name]["settings"].get("options", [])
        }
        answer = options.get(str(value)) or ("(unchanged)" if value in original else str(value))
        return answer if len(questions) == 1 else f"{questions[name]['title']} {answer}"

    panels = [
        html.panel(voter, html.text("\n".join(in_words(name, values[name]) for name in questions if name in values)))
        for voter, values in by_voter.items()
    ]
    return html.wrapped(panels)
