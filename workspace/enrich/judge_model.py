"""Questions for a model on an OpenAI-compatible server, and reading its replies."""

import json
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from workspace.enrich.images import data_url, preview
from workspace.errors import InputError, WorkspaceError
from workspace.model import Json

IMAGE_SIDE = 1024
IMAGE_TOKENS = 765  # what OpenAI counts for 1024x1024 at high detail
RETRIES = 6
TIMEOUT_SECONDS = 180


@dataclass(frozen=True)
class Prompt:
    instructions: str
    text: str
    images: tuple[str, ...]
    # The keys of the answer, each with its possible values, or with none if it is free text.
    answer: Mapping[str, list[str]] = field(default_factory=dict)

    @property
    def tokens(self) -> int:
        return math.ceil(len((self.instructions + self.text).encode()) / 3.5) + IMAGE_TOKENS * len(self.images)

    def read(self, reply: "Reply") -> dict[str, str] | None:
        """The answer, if the reply is exactly one. Anything else is None, never a guess."""
        content = (reply.content or "").strip().removeprefix("```json").removesuffix("```")
        try:
            found = msgspec.json.decode(content, type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError):
            return None
        for key, allowed in self.answer.items():
            value = found.get(key)
            if not isinstance(value, str) or not value.strip() or (allowed and value not in allowed):
                return None
        return {key: found[key] for key in self.answer}


class Reply(msgspec.Struct):
    content: str | None = None
    refused: bool = False


class RejectedError(Exception):
    """The server would not take this one request."""


def destination() -> str:
    """Where requests go, without any credentials that the address holds."""
    url = urlsplit(os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1")
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"


class Asker:
    def __init__(self, model: str, image_path: Callable[[str], Path]) -> None:
        import openai

        if not os.environ.get("OPENAI_API_KEY"):
            raise InputError(
                "Set OPENAI_API_KEY, and OPENAI_BASE_URL for a server other than OpenAI's. A local one takes any key."
            )
        self._model = model
        self._image_path = image_path
        # The client backs off on 429 and 5xx, and honours Retry-After.
        self._client = openai.OpenAI(max_retries=RETRIES, timeout=TIMEOUT_SECONDS)

    def ask(self, prompt: Prompt) -> Reply:
        import openai

        where, resume = destination(), "Replies so far are saved: run the command again to carry on."
        try:
            completion = self._client.chat.completions.create(**self._request(prompt))
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            # Not the server's own words, which can quote the key.
            raise InputError(f"{where} does not accept OPENAI_API_KEY for {self._model}. Check the key.") from None
        except openai.NotFoundError:
            raise InputError(f"{where} has no model {self._model}. Check --model and OPENAI_BASE_URL.") from None
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            raise RejectedError(error.message.replace(self._client.api_key, "[key]")[:300]) from None
        except openai.APIStatusError as error:
            raise WorkspaceError(f"{where} keeps answering HTTP {error.status_code}. {resume}") from None
        except (openai.OpenAIError, ValueError):
            raise WorkspaceError(f"{where} does not answer as an OpenAI-compatible server. {resume}") from None
        choices = getattr(completion, "choices", None)
        if not choices or not choices[0].message:
            return Reply()
        message = choices[0].message
        content = message.content if isinstance(message.content, str) else None
        return Reply(content, bool(message.refusal) or choices[0].finish_reason == "content_filter")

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
            "model": self._model,
            "messages": [
                {"role": "system", "content": f"{instructions}\n\n{form}"},
                {"role": "user", "content": content if urls else text},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
            "max_completion_tokens": 4096,  # ends a reply that loops, with room for a model that reasons first
        }
