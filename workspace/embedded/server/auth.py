"""Signing in, and knowing who is asking."""

import hashlib
import math
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any
from uuid import UUID

from argilla_server.contexts.accounts import verify_password
from argilla_server.errors import UnauthorizedError
from argilla_server.security.authentication.jwt import JWT
from argilla_server.security.authentication.userinfo import UserInfo
from fastapi import APIRouter, Form, HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers

from workspace.embedded.accounts import hash_password
from workspace.embedded.database import scalar
from workspace.embedded.server.context import db

FREE_ATTEMPTS = 5
LONGEST_WAIT_SECONDS = 300
REMEMBERED_CALLERS = 10_000
# Sent by our script. A browser's tabs share one login, which can change under a page that is open.
PAGE_USER = "x-workspace-user"

router = APIRouter()
_attempts: dict[tuple[str, str], tuple[int, float]] = {}
_NOBODYS_HASH = hash_password("checked in place of an unknown user's, so that both take as long")
_decode = lru_cache(4096)(JWT.decode)


@dataclass(frozen=True)
class Actor:
    """As much of Argilla's User as its policies read, without the ORM."""

    id: UUID
    username: str
    first_name: str
    role: str
    password_hash: str

    @property
    def is_owner(self) -> bool:
        return self.role == "owner"

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    async def is_member(self, workspace_id: UUID) -> bool:
        return await is_member(self, workspace_id)

    def claims(self) -> Any:
        # A login names the password that it was made with, so a new password ends it.
        password = hashlib.sha256(self.password_hash.encode()).hexdigest()[:16]
        return UserInfo(
            identity=str(self.id), name=self.first_name, username=self.username, role=self.role, key=password
        )


async def is_member(user: Any, workspace_id: UUID) -> bool:
    query = "SELECT 1 FROM workspaces_users WHERE user_id = ? AND workspace_id = ?"
    return bool(scalar(db(), query, user.id.hex, workspace_id.hex))


def identify(headers: Headers) -> Actor | None:
    if (key := headers.get("x-argilla-api-key")) and (actor := _enabled("api_key", key)):
        return actor
    if (claims := _claims(headers)) and (actor := _enabled("id", UUID(claims["identity"]).hex)):
        return actor if claims.get("key") == actor.claims()["key"] else None
    return None


def signed_in(request: Request) -> Actor:
    actor = identify(request.headers)
    page_user = request.headers.get(PAGE_USER)
    if not actor:
        raise UnauthorizedError(_why_signed_out(request.headers))
    if page_user and page_user != str(actor.id):
        raise HTTPException(412, "Someone else has signed in since this page was opened. Reload it.")
    return actor


async def authenticate_stock_route(provider: Any, session: Any, request: Request) -> Any:
    return signed_in(request).claims()


@router.post("/token", status_code=201)
async def sign_in(
    request: Request, username: Annotated[str, Form()], password: Annotated[str, Form()]
) -> dict[str, str]:
    caller = username[:200], request.client.host if request.client else ""
    count, not_before = _attempts.pop(caller, (0, 0.0))
    if (wait := math.ceil(not_before - time.monotonic())) > 0:
        _attempts[caller] = count, not_before
        raise HTTPException(429, f"Too many failed sign-ins. Try again in {wait} s.", {"Retry-After": str(wait)})
    # Counted before the check, so that guesses sent together count too.
    pause = 0 if count + 1 < FREE_ATTEMPTS else min(2 ** min(count + 2 - FREE_ATTEMPTS, 10), LONGEST_WAIT_SECONDS)
    _attempts[caller] = count + 1, time.monotonic() + pause
    if len(_attempts) > REMEMBERED_CALLERS:
        del _attempts[next(iter(_attempts))]
    actor = _enabled("username", username)
    if (
        not await run_in_threadpool(verify_password, password, actor.password_hash if actor else _NOBODYS_HASH)
        or not actor
    ):
        raise UnauthorizedError()
    _attempts.pop(caller, None)
    return {"access_token": JWT.create(actor.claims()), "token_type": "bearer"}


def _claims(headers: Headers) -> dict[str, Any] | None:
    """What a login that we issued says, unless it has expired."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    try:
        claims = _decode(token) if scheme.lower() == "bearer" else None
    except UnauthorizedError:
        return None
    return claims if claims and claims["exp"] > time.time() else None


def _why_signed_out(headers: Headers) -> str | None:
    """Only someone who holds a login of an account learns what became of it."""
    if not (claims := _claims(headers)):
        return None
    if _enabled("id", UUID(claims["identity"]).hex):
        return "Your password was reset. Sign in with the new one, which your lead has."
    return "Your account was disabled. Ask your lead."


def _enabled(column: str, value: str) -> Actor | None:
    query = (
        f"SELECT id, username, first_name, role, password_hash FROM users WHERE {column} = ? AND id NOT IN ws_disabled"
    )
    row = db().execute(query, [value]).fetchone()
    return Actor(UUID(row[0]), *row[1:]) if row else None
