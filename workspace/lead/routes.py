"""The addresses under /lead. The page itself holds no data, and each data route checks the same login as Argilla's."""

import asyncio
from contextlib import suppress
from pathlib import Path

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from workspace import reports
from workspace.embedded.server.auth import identify
from workspace.embedded.store import LocalStore
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.lead import access, overview
from workspace.lead.desk_process import DeskProcess
from workspace.lead.messages import Reply, Request
from workspace.lead.stored_figures import LARGE_ITEMS, stored_figures
from workspace.model import Json

# After this long, stored figures are shown while newer ones are worked out.
PATIENCE_SECONDS = 0.2
LISTS = ("where", "balance")
_STATIC = Path(__file__).with_name("static")
_FILES = {path.name: path for path in (*_STATIC.iterdir(), Path(reports.__file__).with_name("report.css"))}
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}


class LeadPage:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._desk = DeskProcess(home)

    @property
    def routes(self) -> list[BaseRoute]:
        return [
            Route("/lead", _file),
            Route("/lead/", _file),
            Route("/lead/static/{name}", _file),
            Route("/lead/data", self._data),
            Route("/lead/data/{dataset}/{what}", self._data, methods=["GET", "POST"]),
        ]

    def close(self) -> None:
        self._desk.stop()

    async def _data(self, http: HttpRequest) -> Response:
        if not (actor := identify(http.headers)):
            return _respond(Reply(401, message="Sign in first."))
        if not (actor.is_owner or actor.is_admin):
            return _respond(Reply(403, message="This page is for owners, and for the admins of a workspace."))
        datasets = await run_in_threadpool(access.datasets_of, self._home, actor)
        if not http.path_params:
            return _json([{"name": name, "id": access.argilla_id(dataset)} for name, dataset in datasets.items()])
        name, what = http.path_params["dataset"], http.path_params["what"]
        if name not in datasets:
            return _respond(Reply(404, message="You have no dataset of that name on this server."))
        try:
            arguments = await _arguments(http)
        except msgspec.DecodeError as error:
            return _respond(Reply(400, message=str(error)))
        request = Request(name, what, arguments, http.method == "POST", actor.username, list(datasets))
        if refusal := access.refusal(actor, request):
            return _respond(Reply(403, message=refusal))
        if not request.is_action and what in overview.VIEWS:
            return _respond(await self._from_figures(datasets[name], request))
        reply = await self._desk.ask(request)
        return _respond(reply if actor.is_owner else msgspec.structs.replace(reply, go_to=""))

    async def _from_figures(self, dataset: Dataset, request: Request) -> Reply:
        patience = PATIENCE_SECONDS if await run_in_threadpool(_can_do_with_stored, dataset) else None
        reply = Reply(is_behind=True)
        with suppress(TimeoutError):
            reply = await asyncio.wait_for(self._desk.ask(request), patience)
        return await run_in_threadpool(_rendered, dataset, request.what, reply) if reply.status == 200 else reply


def _can_do_with_stored(dataset: Dataset) -> bool:
    return dataset.manifest.items >= LARGE_ITEMS and stored_figures(dataset) is not None


def _rendered(dataset: Dataset, view: str, reply: Reply) -> Reply:
    store, figures = LocalStore(dataset.home, dataset.name, dataset.manifest.location), stored_figures(dataset)
    if figures is None or not store.locate():
        return Reply(503, message=f"{dataset.name} is being pushed or deleted. Try again in a moment.")
    return Reply(html=overview.render(view, figures, store, reply.is_behind), is_behind=reply.is_behind)


async def _arguments(http: HttpRequest) -> Json:
    if http.method == "POST":
        return msgspec.json.decode(await http.body(), type=Json)
    given = http.query_params
    return {key: given.getlist(key) if key in LISTS else given[key] for key in given}


def _file(http: HttpRequest) -> Response:
    path = _FILES.get(http.path_params.get("name", "index.html"))
    if path is None:
        return Response("No such file", 404)
    return Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix], headers={"Cache-Control": "no-cache"})


def _respond(reply: Reply) -> Response:
    return _json(reply, reply.status)


def _json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, {"Cache-Control": "no-store"}, "application/json")
