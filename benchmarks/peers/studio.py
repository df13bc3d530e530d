"""Label Studio: import the mix through its API, and export the tasks. It keeps no images in an export."""

import json
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import requests
import urllib3
from mix import rows_with_files

URL, TOKEN, BATCH_ROWS = "http://127.0.0.1:8099", "0" * 40, 5000
UNTIL_IT_LISTENS = urllib3.Retry(total=None, connect=300, backoff_factor=1, backoff_max=1)
SCREEN = """<View><Image name="image" value="$filepath"/><Text name="prompt" value="$prompt"/>
<Text name="a" value="$chosen"/><Text name="b" value="$rejected"/><Pairwise name="preference" toName="a,b"/></View>"""


def main(file: str, count: int, folder: Path) -> dict[str, float]:
    http = requests.Session()
    http.headers["Authorization"] = f"Token {TOKEN}"
    http.mount("http://", requests.adapters.HTTPAdapter(max_retries=UNTIL_IT_LISTENS))
    project = http.post(f"{URL}/api/projects", json={"title": "mix", "label_config": SCREEN}).json()["id"]
    rows, began = rows_with_files(file, count, folder / "images"), time.perf_counter()
    while batch := list(islice(rows, BATCH_ROWS)):
        http.post(f"{URL}/api/projects/{project}/import", json=batch).raise_for_status()
    loaded = time.perf_counter()
    exported = http.get(f"{URL}/api/projects/{project}/export?exportType=JSON&download_all_tasks=true")
    exported.raise_for_status()
    (folder / "out.json").write_bytes(exported.content)
    return {"load": loaded - began, "export": time.perf_counter() - loaded}


if __name__ == "__main__":
    login = ["--username", "bench@example.com", "--password", TOKEN, "--user-token", TOKEN, "--enable-legacy-api-token"]
    place = ["--internal-host", "127.0.0.1", "--port", URL.rpartition(":")[2], "--data-dir", sys.argv[3]]
    server = [str(Path(sys.executable).with_name("label-studio")), "start", "--no-browser", *place, *login]
    environment = os.environ | {"LABEL_STUDIO_BASE_DATA_DIR": sys.argv[3]}
    with subprocess.Popen(server, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment) as studio:
        try:
            print(json.dumps(main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))))
        finally:
            studio.terminate()
