"""What is known about items besides votes. Each signal that we compute is one file here and one line of SIGNALS."""

from workspace.signals import (
    contradiction,
    degenerate_answer,
    edited,
    empty_answer,
    flagged_unsafe,
    identical_answers,
    image_faults,
    leaks,
    near_duplicates,
    paraphrases,
    personal_data,
)
from workspace.signals.signal import Signal

# An item that several of them drop is dropped for the first.
SIGNALS: list[Signal] = [
    image_faults.MISSING,
    image_faults.BROKEN,
    flagged_unsafe.SIGNAL,
    personal_data.SIGNAL,
    empty_answer.SIGNAL,
    identical_answers.SIGNAL,
    contradiction.SIGNAL,
    image_faults.POOR,
    image_faults.MISREAD,
    degenerate_answer.SIGNAL,
    leaks.SIGNAL,
    near_duplicates.SIGNAL,
    paraphrases.SIGNAL,
    edited.SIGNAL,
    contradiction.POSSIBLE,
    leaks.POSSIBLE,
]
