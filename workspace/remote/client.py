"""Requests to an Argilla server: retried with backoff, and with failures put into words in one place."""

import os
from typing import Any

import httpx
import msgspec
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from workspace.errors import InputError, WorkspaceError
from workspace.remote import configured_url

ATTEMPTS = 7
BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60
TIMEOUT_SECONDS = 120


class RefusedError(InputError):
    """The server understood the request and will not do it."""

    def __init__(self, message: str, status: int, detail: str) -> None:
        super().__init__(message)
        self.status = status
        self.detail = detail


class ServerError(WorkspaceError):
    """The server went on answering 500, which is also what it does for some content."""


class _TransientError(Exception):
    def __init__(self, cause: str, status: int = 0, retry_after: str = "") -> None:
        super().__init__(cause)
        self.status = status
        self.retry_after = float(retry_after) if retry_after.isdecimal() else 0.0


class Client:
    def __init__(self, url: str) -> None:
        self.url = url
        if not (key := os.environ.get("ARGILLA_API_KEY", "").strip()):
            raise InputError(f"Set ARGILLA_API_KEY to your key on {url}. It is under My settings in that server's UI.")
        # A key that was set for another server must not be sent to this one.
        if os.environ.get("ARGILLA_API_URL") and configured_url() != url:
            raise InputError(
                f"This dataset lives on {url}, but ARGILLA_API_URL is {configured_url()}. Set it to {url}."
            )
        headers = {"X-Argilla-Api-Key": key, "Content-Type": "application/json"}
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https"):
            raise InputError(f"ARGILLA_API_URL is {url!r}. Give an address that starts with https:// or http://.")
        if address.scheme == "https" and address.host.endswith(".hf.space") and (token := os.environ.get("HF_TOKEN")):
            headers["Authorization"] = f"Bearer {token}"  # for a private Space
        self._http = httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=TIMEOUT_SECONDS)

    def call(self, method: str, path: str, body: Any = None, attempts: int | None = None, **query: Any) -> Any:
        content = None if body is None else msgspec.json.encode(body)
        retrying = Retrying(
            retry=retry_if_exception_type(_TransientError),
            stop=stop_after_attempt(attempts or ATTEMPTS),
            wait=_wait,
            reraise=True,
        )
        try:
            return retrying(self._once, method, path, content, query)
        except RefusedError as error:
            # An attempt whose reply was lost may have worked: what it made is there, or what it deleted is gone.
            already_done = error.status == {"POST": 409, "DELETE": 404}.get(method) or "already" in error.detail
            if already_done and retrying.statistics["attempt_number"] > 1:
                return None
            raise
        except _TransientError as error:
            raise (ServerError if error.status == 500 else WorkspaceError)(
                f"{self.url} keeps failing ({error}). When it is back, run the same command to carry on."
            ) from error

    def items(self, path: str, **query: Any) -> list[Any]:
        return self.call("GET", path, **query)["items"]

    def _once(self, method: str, path: str, content: bytes | None, query: dict[str, Any]) -> Any:
        try:
            # The server echoes what it is sent, and compressing images would only slow it down.
            headers = {"Accept-Encoding": "identity"} if content else {}
            response = self._http.request(method, path, content=content, params=query, headers=headers)
        except httpx.TransportError as error:
            raise _TransientError(str(error) or type(error).__name__) from error
        status = response.status_code
        if status == 429 or response.is_server_error:
            raise _TransientError(f"HTTP {status}", status, response.headers.get("Retry-After", ""))
        if status == 401:
            raise InputError(f"{self.url} does not accept ARGILLA_API_KEY. Copy it from My settings in its UI.")
        if status == 403:
            raise InputError(f"Your account on {self.url} may not {method} {path}. Use an owner's ARGILLA_API_KEY.")
        if not response.is_success:
            detail = response.text[:500]
            raise RefusedError(f"{self.url} refused {method} {path} with HTTP {status}: {detail}", status, detail)
        try:
            return response.json() if response.content else None
        except ValueError as error:
            raise InputError(f"{self.url} does not answer as an Argilla server. Check ARGILLA_API_URL.") from error


def _wait(state: RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "retry_after", 0.0)
    return min(max(asked, wait_random_exponential(BACKOFF_SECONDS)(state)), LONGEST_WAIT_SECONDS)
