"""How our own processes manage memory."""

import atexit
import gc
import os

OBJECTS_BETWEEN_COLLECTIONS = 50_000


def tune_memory(reads_sources: bool = False) -> None:
    """For a process that is one command. A program that calls `api` keeps its own settings."""
    # With NumPy's allocator, Arrow reuses what NumPy has freed. Its own reads a file of photos five times as fast.
    if not reads_sources:
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A command makes millions of objects and next to no cycles. Looking for those would take a tenth of an export.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # nor on the way out


def release_unused() -> None:
    """Between two steps that each take much. The C allocator keeps what the first one freed, in unusable pieces."""
    import pyarrow as pa  # after `tune_memory` has chosen its allocator

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
