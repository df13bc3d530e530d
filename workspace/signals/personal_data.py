"""E-mail addresses, phone numbers and secret keys."""

from collections.abc import Iterator

from workspace.model import Item
from workspace.signals import text_faults
from workspace.signals.signal import Signal, Subject


def kinds_in(item: Item) -> Iterator[str]:
    return text_faults.personal_data("\n".join(item.texts()))


def _find(subject: Subject) -> Iterator[str]:
    # Only the kind: a finding is shown to annotators and published with the export.
    for kind in kinds_in(subject.item):
        yield f"the text holds {kind}"


SIGNAL = Signal("personal-data", "it holds an e-mail address, phone number or secret key", _find)
