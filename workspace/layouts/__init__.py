"""Rows to items. Each shape of row is one file here and one line of LAYOUTS."""

from workspace.layouts import (
    arena,
    argilla_export,
    llava_rlhf,
    mix,
    povid,
    rlhf_v,
    three_columns,
    visit_bench,
    vlfeedback,
)
from workspace.layouts.layout import Layout

# A row is read by the first of its task's layouts whose columns it has.
LAYOUTS: list[Layout] = [
    visit_bench.LAYOUT,
    llava_rlhf.LAYOUT,
    povid.LAYOUT,
    vlfeedback.LAYOUT,
    three_columns.LAYOUT,
    mix.LAYOUT,
    rlhf_v.LAYOUT,
    arena.LAYOUT,
    argilla_export.LAYOUT,
]
