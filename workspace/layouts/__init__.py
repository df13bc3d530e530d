"""Rows to items. Each shape of row is one file here and one line of LAYOUTS."""

from workspace.layouts import (
    arena,
    argilla_export,
    custom,
    instructions,
    llava_rlhf,
    mix,
    openai_pairs,
    povid,
    rlhf_v,
    sharegpt_pairs,
    swift,
    three_columns,
    visit_bench,
    vlfeedback,
    whole_conversations,
)
from workspace.layouts.layout import Layout

# A row is read by the first of its task's layouts whose columns it has. The mix takes those of `pairs` too.
LAYOUTS: list[Layout] = [
    visit_bench.LAYOUT,
    llava_rlhf.LAYOUT,
    povid.LAYOUT,
    vlfeedback.LAYOUT,
    three_columns.LAYOUT,
    openai_pairs.LAYOUT,
    three_columns.INPUT_AS_PROMPT,
    sharegpt_pairs.LAYOUT,
    whole_conversations.LAYOUT,
    swift.LAYOUT,
    mix.LAYOUT,
    rlhf_v.LAYOUT,
    instructions.ALPACA,
    instructions.INPUT_AS_PROMPT,
    instructions.MESSAGES,
    arena.LAYOUT,
    argilla_export.LAYOUT,
    custom.LAYOUT,
]
