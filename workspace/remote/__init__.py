"""The store on someone else's Argilla server, through its REST API."""

import os

from workspace.errors import InputError


def configured_url() -> str:
    if url := os.environ.get("ARGILLA_API_URL", "").strip().rstrip("/"):
        return url
    raise InputError("--remote needs a server. Set ARGILLA_API_URL and ARGILLA_API_KEY.")
