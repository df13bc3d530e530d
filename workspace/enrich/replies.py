"""What a model has answered, saved so that nobody pays for it twice."""

import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

import msgspec

from workspace.enrich.budget import Usage
from workspace.enrich.judge_model import Prompt, Reply

USAGE = "usage"


class Cache(Protocol):
    def get(self, keys: Iterable[str]) -> dict[str, bytes]: ...

    def put(self, entries: Mapping[str, bytes]) -> None: ...


class Replies:
    """One model's answers on one server, and the tokens that it was seen to count.

    Each is saved by the thread that receives it, so that a failure elsewhere loses none that was paid for.
    """

    def __init__(self, open_cache: Callable[[], Cache], key: Callable[[Prompt | str], str]) -> None:
        self._open_cache = open_cache
        self._key = key
        self._local = threading.local()

    def get(self, prompt: Prompt) -> Reply | None:
        saved = self._load(prompt)
        if saved is None:
            return None
        reply = msgspec.json.decode(saved, type=Reply)
        # Release 0.1.0 also saved empty and cut-off replies.
        return reply if prompt.is_answered_by(reply) else None

    def put(self, prompt: Prompt, reply: Reply) -> None:
        self._cache.put({self._key(prompt): msgspec.json.encode(reply)})

    def usage(self) -> Usage:
        return msgspec.json.decode(self._load(USAGE) or b"{}", type=Usage)

    def put_usage(self, usage: Usage) -> None:
        self._cache.put({self._key(USAGE): msgspec.json.encode(usage)})

    def _load(self, subject: Prompt | str) -> bytes | None:
        key = self._key(subject)
        return self._cache.get([key]).get(key)

    @property
    def _cache(self) -> Cache:
        if not hasattr(self._local, "cache"):
            self._local.cache = self._open_cache()
        return self._local.cache
