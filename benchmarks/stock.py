"""The same work through the stock SDK."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import argilla as rg
import pyarrow.parquet as pq

from harness.annotator import Annotator
from harness.servers import Server
from workspace.enrich.images import data_url

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def pairs(file: Path, count: int) -> Iterator[tuple[dict[str, Any], str, list[str]]]:
    rows = (row for batch in pq.ParquetFile(file).iter_batches(256) for row in batch.to_pylist())
    for row in islice(rows, count):
        human, gpt = json.loads(row["conversations"])
        yield row, human["value"], gpt["preference_values"]


def push(server: Server, name: str, file: Path, count: int, vectors: bool) -> Any:
    client = rg.Argilla(api_url=server.url, api_key=server.api_key, timeout=600)
    settings = rg.Settings(
        fields=[rg.ImageField("image"), rg.TextField("prompt"), rg.TextField("a"), rg.TextField("b")],
        questions=[rg.LabelQuestion("preference", ["a", "b", "tie", "both-bad", "unusable"])],
        metadata=[rg.TermsMetadataProperty("origin")],
        vectors=[rg.VectorField("prompt-vector", 384), rg.VectorField("answer-vector", 384)],
    )
    dataset = rg.Dataset(name, workspace="default", settings=settings, client=client).create()
    rows = list(pairs(file, count))
    columns = {}
    if vectors:
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(MODEL)
        columns["prompt-vector"] = model.encode([prompt for _, prompt, _ in rows]).tolist()
        columns["answer-vector"] = model.encode([answers[0] for *_, answers in rows]).tolist()
    records = [
        rg.Record(
            id=str(number),
            fields={"image": data_url(row["image"]["bytes"]), "prompt": prompt, "a": answers[0], "b": answers[1]},
            metadata={"origin": row["origin_pre_dataset"]},
            suggestions=[rg.Suggestion("preference", "a", agent="source")],
            vectors={vector: values[number] for vector, values in columns.items()},
        )
        for number, (row, prompt, answers) in enumerate(rows)
    ]
    dataset.records.log(records)
    return dataset


def annotators(server: Server, name: str, count: int) -> list[Annotator]:
    names = [f"annotator-{number}" for number in range(count)]
    with server.client() as http:
        workspace = http.get("/me/workspaces").json()["items"][0]["id"]
        for login in names:
            user = http.post("/users", json={"username": login, "first_name": login, "password": login}).json()
            http.post(f"/workspaces/{workspace}/users", json={"user_id": user["id"]})
    dataset = server.dataset_id(name)
    return [Annotator(server.url, dataset, login, login) for login in names]
