"""Every place where we replace a part of argilla-server 2.8.0. Applying fails if a part is no longer there.

Besides these, `prepare` skips the package's __init__ and app.py builds the outer app, without CORS or telemetry.
The web UI is patched in the browser: `mends/main.js` lists those patches.
"""

import warnings
from typing import Any

from argilla_server.api.routes import api_v1
from argilla_server.bulk import records_bulk
from argilla_server.contexts import datasets, distribution, records
from argilla_server.contexts import search as stock_search
from argilla_server.jobs import dataset_jobs, webhook_jobs
from argilla_server.models import User
from argilla_server.search_engine import SearchEngine
from argilla_server.security.authentication.provider import AuthenticationProvider
from argilla_server.webhooks.v1.records import notify_record_event

from workspace.embedded.server import ENGINE, answers, auth, guards, notes, queue, search, summaries, webhooks
from workspace.embedded.server.engine import Engine

_notify_record_event = webhooks.only_if_anyone_listens(notify_record_event)

ATTRIBUTES: list[tuple[Any, str, Any]] = [
    # Disabled accounts and changed passwords end logins.
    (AuthenticationProvider, "_authenticate_request_user", auth.authenticate_stock_route),
    # Policies ask this at every request, and the stock one loads the user's workspaces through the ORM.
    (User, "is_member", auth.is_member),
    # Jobs, which would need Redis. A trigger recounts statuses when the overlap changes.
    (dataset_jobs.update_dataset_records_status_job, "delay", lambda dataset_id: None),
    (webhook_jobs.notify_event_job, "delay", webhooks.send_later),
    (records_bulk, "notify_record_event_v1", _notify_record_event),
    (distribution, "notify_record_event_v1", _notify_record_event),
    (records, "notify_record_event_v1", _notify_record_event),
    # The stock count would complete a record with an excluded person's answer, or with one to a hidden check.
    (distribution, "_update_record_status", summaries.update_status),
    (datasets, "get_dataset_users_progress", summaries.users_progress),
    (stock_search, "get_dataset_suggestion_agents_by_question", summaries.suggestion_agents),
]
ROUTERS = [answers.router, auth.router, guards.router, search.router]
# Routes that replace none, and that only our script calls.
ADDED_ROUTERS = [answers.added, notes.router, queue.router]


def apply() -> None:
    # The stock handlers for records cause this harmlessly.
    warnings.filterwarnings("ignore", "Object of type <Record> not in session")
    SearchEngine.register(ENGINE)(Engine)
    for owner, name, replacement in ATTRIBUTES:
        getattr(owner, name)
        setattr(owner, name, replacement)
    stock = list(api_v1.router.routes)
    for router in ROUTERS:
        api_v1.include_router(router)
    ours = api_v1.router.routes[len(stock) :]
    by_address = {_address(route): route for route in stock}
    for route in ours:
        del by_address[_address(route)]
    for router in ADDED_ROUTERS:
        api_v1.include_router(router)
    # Ours first, since routes are tried in order and these are the frequent ones.
    api_v1.router.routes[:] = [*api_v1.router.routes[len(stock) :], *by_address.values()]


def _address(route: Any) -> tuple[str, frozenset[str]]:
    return route.path, frozenset(route.methods)
