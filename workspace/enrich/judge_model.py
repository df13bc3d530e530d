"""Questions for a model on an OpenAI-compatible server, and reading its replies."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

import msgspec

from workspace.enrich.images import data_url, preview
from workspace.errors import InputError, WorkspaceError
from workspace.model import Json

IMAGE_SIDE = 1024
REPLY_TOKENS = 4096  # ends a reply that loops, with room for a model that reasons first
RETRIES = 6
TIMEOUT_SECONDS = 180
RESUME = "Replies so far are saved: run the command again to carry on."
NO_CREDIT = re.compile("insufficient_quota|billing_hard_limit_reached|billing_not_active")
OVER_CONTEXT = re.compile(r"context[ _](length|size|window)|maximum model length", re.IGNORECASE)


@dataclass(frozen=True)
class Prompt:
    """One question. Its fields, by name, make the key of the saved reply: a change makes users pay again."""

    instructions: str
    text: str
    images: tuple[str, ...]
    # The keys of the answer, each with its possible values, or with none if it is free text.
    answer: Mapping[str, list[str]] = field(default_factory=dict)

    @property
    def text_tokens(self) -> int:
        return math.ceil(len((self.instructions + self.text).encode()) / 3.5)

    def is_answered_by(self, reply: "Reply") -> bool:
        return reply.refused or self.read(reply) is not None

    def read(self, reply: "Reply") -> dict[str, str] | None:
        """The answer, if the reply is exactly one. Anything else is None, never a guess."""
        found = reply.as_json()
        for key, allowed in self.answer.items():
            value = found.get(key)
            if not isinstance(value, str) or not value.strip() or (allowed and value not in allowed):
                return None
        return {key: found[key] for key in self.answer}


class Reply(msgspec.Struct):
    content: str | None = None
    refused: bool = False

    @property
    def reasoning(self) -> str:
        reasoning = self.as_json().get("reasoning")
        return reasoning.strip() if isinstance(reasoning, str) else ""

    def as_json(self) -> Json:
        """Empty unless the reply is one JSON object."""
        content = (self.content or "").strip().removeprefix("```json").removesuffix("```")
        try:
            return msgspec.json.decode(content, type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError):
            return {}


@dataclass(frozen=True)
class Failure:
    """Why one request got no answer. It is never saved, so the next run asks again."""

    kind: Literal["too-large", "rejected", "failed", "cut-off", "unparsable"]
    cause: str

    @property
    def is_paid(self) -> bool:
        return self.kind in ("cut-off", "unparsable")


class Attempt(NamedTuple):
    outcome: Reply | Failure
    input_tokens: int | None = None  # as the server counted them


class _Message(msgspec.Struct):
    content: Any = None
    refusal: Any = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None


def destination() -> str:
    """Where requests go, without any credentials that the address holds."""
    url = urlsplit(os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1")
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"


class Asker:
    """Sends prompts. What is wrong with one request is a Failure; what would be wrong with all of them is raised."""

    def __init__(self, model: str, image_path: Callable[[str], Path], max_tokens: int | None = None) -> None:
        import openai

        if not os.environ.get("OPENAI_API_KEY"):
            raise InputError(
                "Set OPENAI_API_KEY, and OPENAI_BASE_URL for a server other than OpenAI's. A local one takes any key."
            )
        self.model = model
        self.destination = destination()
        self._image_path = image_path
        self._max_tokens = max_tokens
        self._takes_default_cap = True
        # The client backs off on 429 and 5xx, and honours Retry-After.
        transport = openai.DefaultHttpxClient(event_hooks={"response": [_never_retry_without_credit]})
        self._client = openai.OpenAI(max_retries=RETRIES, timeout=TIMEOUT_SECONDS, http_client=transport)

    def ask(self, prompt: Prompt) -> Attempt:
        request = self._request(prompt)
        if self._max_tokens:
            return self._attempt(prompt, request | {"max_completion_tokens": self._max_tokens})
        if self._takes_default_cap:
            capped = self._attempt(prompt, request | {"max_completion_tokens": REPLY_TOKENS})
            if not _is_turned_away(capped):
                return capped
        # vLLM refuses a cap that its context has no room for. Without one, the context itself ends the reply.
        uncapped = self._attempt(prompt, request)
        if not _is_turned_away(uncapped):
            self._takes_default_cap = False
        return uncapped

    def _attempt(self, prompt: Prompt, request: Json) -> Attempt:
        import openai

        try:
            body = self._client.chat.completions.with_raw_response.create(**request).content
            completion = msgspec.json.decode(body, type=_Completion)
        except openai.APIStatusError as error:
            return Attempt(self._failure(error.status_code, error.response.text))
        except openai.APITimeoutError:
            return Attempt(Failure("failed", f"No reply came in {TIMEOUT_SECONDS} seconds."))
        except (openai.OpenAIError, ValueError):
            raise WorkspaceError(
                f"{self.destination} does not answer as an OpenAI-compatible server. Check OPENAI_BASE_URL. {RESUME}"
            ) from None
        # Gateways report a provider's error with status 200.
        if not completion.choices or completion.choices[0].error:
            return Attempt(self._failure(200, body.decode()))
        return Attempt(_outcome(prompt, completion.choices[0]), (completion.usage or _Usage()).prompt_tokens)

    def _failure(self, status: int, body: str) -> Failure:
        where = self.destination
        if status == 402 or NO_CREDIT.search(body):
            raise InputError(f"The account at {where} has no credit left. Check its plan and billing. {RESUME}")
        if status in (401, 403):
            # Not the server's own words, which can quote the key.
            raise InputError(f"{where} does not accept OPENAI_API_KEY for {self.model}. Check the key.")
        if status == 404:
            raise InputError(f"{where} has no model {self.model}. Check --model and OPENAI_BASE_URL.")
        words = " ".join(body.replace(self._client.api_key, "[key]").split())[:300]
        cause = f"The server said (HTTP {status}): {words or 'nothing'}."
        if status == 413 or OVER_CONTEXT.search(body):
            return Failure("too-large", cause)
        return Failure("rejected" if status in (400, 415, 422) else "failed", cause)

    def _request(self, prompt: Prompt) -> Json:
        # The reasoning comes first so that the answer can depend on it.
        properties: Json = {"reasoning": {"type": "string"}}
        properties |= {
            key: {"type": "string"} | ({"enum": allowed} if allowed else {}) for key, allowed in prompt.answer.items()
        }
        schema = {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }
        # Re-encoding also leaves behind the photo's EXIF data, such as where it was taken.
        urls = [data_url(preview(self._image_path(sha), IMAGE_SIDE, 85)) for sha in prompt.images]
        # Open models' servers read this tag as the place of one more image, and refuse the request.
        instructions, text = (part.replace("<image>", "[image]") for part in (prompt.instructions, prompt.text))
        content = [*({"type": "image_url", "image_url": {"url": url}} for url in urls), {"type": "text", "text": text}]
        form = f"Reply with JSON in this form, with at most three sentences of reasoning: {json.dumps(schema)}"
        return {
            "model": self.model,
            "messages": [
                {"role": "system", "content": f"{instructions}\n\n{form}"},
                {"role": "user", "content": content if urls else text},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }


def _outcome(prompt: Prompt, choice: _Choice) -> Reply | Failure:
    message = choice.message or _Message()
    content = message.content if isinstance(message.content, str) else None
    reply = Reply(content, bool(message.refusal) or choice.finish_reason == "content_filter")
    if prompt.is_answered_by(reply):
        return reply
    if choice.finish_reason == "length":
        return Failure("cut-off", "The reply ran out of tokens. Allow more with --max-tokens, or a longer context.")
    return Failure("unparsable", "The reply was not the JSON that was asked for. Use a model with structured output.")


def _is_turned_away(attempt: Attempt) -> bool:
    return isinstance(attempt.outcome, Failure) and attempt.outcome.kind in ("rejected", "too-large")


def _never_retry_without_credit(response: Any) -> None:
    """An empty account has the status of a rate limit, but no wait cures it."""
    if response.status_code == 429 and NO_CREDIT.search(response.read().decode(errors="replace")):
        response.headers["x-should-retry"] = "false"
