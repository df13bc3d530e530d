"""How our own processes manage memory."""

import atexit
import gc

OBJECTS_BETWEEN_COLLECTIONS = 50_000


def tune_memory() -> None:
    """For a process that is one command. A program that calls `api` keeps its own settings."""
    # A command makes millions of objects and next to no cycles. Looking for those would take a tenth of an export.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # nor on the way out


def release_unused() -> None:
    """Between two steps that each take much. Allocators keep what the first one freed, in unusable pieces."""
    import pyarrow as pa  # not for `--help`

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()  # NumPy's
