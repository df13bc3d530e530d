"""Run stock argilla-server, or its worker. Its own command line crashes with the current click.

The one change: conda-forge's OpenSearch has no k-NN plug-in, so vectors are stored there but not indexed.
"""

import asyncio
import sys
from typing import Any

import rq
import uvicorn
from alembic import command
from alembic.config import Config
from argilla_server import app
from argilla_server.contexts import accounts
from argilla_server.database import ALEMBIC_CONFIG_FILE, AsyncSessionLocal, async_engine
from argilla_server.jobs.queues import DEFAULT_QUEUE, HIGH_QUEUE, REDIS_CONNECTION
from argilla_server.search_engine.commons import BaseElasticAndOpenSearchEngine, es_field_for_vector_settings
from argilla_server.search_engine.opensearch import OpenSearchEngine


def unindexed(engine: Any, vector_settings: Any) -> dict[str, Any]:
    return {es_field_for_vector_settings(vector_settings): {"type": "object", "enabled": False}}


async def add_owner(api_key: str) -> None:
    async with AsyncSessionLocal() as db:
        await accounts.create_workspace(db, {"name": "default"})
        owner = {"first_name": "owner", "last_name": None, "username": "owner", "role": "owner", "password": api_key}
        await (await accounts.create_user(db, owner, ["default"])).update(db, api_key=api_key)
    await async_engine.dispose()


if __name__ == "__main__":
    OpenSearchEngine._mapping_for_vector_settings = unindexed
    OpenSearchEngine._configure_index_settings = BaseElasticAndOpenSearchEngine._configure_index_settings
    if sys.argv[1] == "worker":
        rq.Worker([HIGH_QUEUE, DEFAULT_QUEUE], connection=REDIS_CONNECTION).work()
    else:
        command.upgrade(Config(ALEMBIC_CONFIG_FILE), "head")
        asyncio.run(add_owner(sys.argv[2]))
        uvicorn.run(app, port=int(sys.argv[1]), access_log=False)
