"""A simulated annotator that makes the web UI's own calls."""

from typing import Any

import httpx

Json = dict[str, Any]
PAGE = 10


def terms(scope: Json, *values: object) -> Json:
    return {"type": "terms", "scope": scope, "values": list(values)}


def metadata(name: str) -> Json:
    return {"entity": "metadata", "metadata_property": name}


MY_STATUS = {"entity": "response", "property": "status"}
PENDING = [terms(MY_STATUS, "pending"), terms({"entity": "record", "property": "status"}, "pending")]


class Annotator:
    def __init__(self, url: str, dataset_id: str, username: str, password: str) -> None:
        self.dataset_id = dataset_id
        self.http = httpx.Client(base_url=f"{url}/api/v1", timeout=120, verify=False)  # plain HTTP: skip loading CAs
        token = self.http.post("/token", data={"username": username, "password": password}).raise_for_status()
        self.http.headers["Authorization"] = f"Bearer {token.json()['access_token']}"
        self.fetched: list[Json] = []
        self.view: Json = {}

    def search(self, offset: int = 0, limit: int = PAGE, filters: Any = (), **body: Any) -> httpx.Response:
        return self.http.post(
            f"/me/datasets/{self.dataset_id}/records/search",
            params={"offset": offset, "limit": limit, "include": ["responses", "suggestions"]},
            json={"filters": {"and": [*PENDING, *filters]}} | body,
        )

    def page(self, **query: Any) -> list[Json]:
        return [hit["record"] for hit in self.search(**query).raise_for_status().json()["items"]]

    def next(self) -> Json | None:
        """Like the UI, fetch more while some are left, at an offset of those fetched and not yet answered."""
        if len(self.fetched) <= PAGE // 2 + 1:
            held = {record["id"] for record in self.fetched}
            self.fetched += [r for r in self.page(offset=len(self.fetched), **self.view) if r["id"] not in held]
        return self.fetched[0] if self.fetched else None

    def answer(self, record: Json, values: Json, status: str = "submitted") -> httpx.Response:
        body = {"status": status, "values": {name: {"value": value} for name, value in values.items()}}
        response = self.http.post(f"/records/{record['id']}/responses", json=body)
        self.fetched = [other for other in self.fetched if other["id"] != record["id"]]
        return response

    def check_in(self) -> bool:
        """As our script does at each move. Drops the records that have gone, and returns whether there were any."""
        ids = [record["id"] for record in self.fetched]
        screen = {"on_screen": ids[:1], "waiting": ids[1:], "moved_on": True}
        gone = self.http.put(f"/me/datasets/{self.dataset_id}/screen", json=screen).raise_for_status().json()["gone"]
        self.fetched = [record for record in self.fetched if record["id"] not in gone]
        return bool(gone)

    def reload_progress(self) -> None:
        self.http.get(f"/datasets/{self.dataset_id}/progress").raise_for_status()
        self.http.get(f"/me/datasets/{self.dataset_id}/metrics").raise_for_status()
