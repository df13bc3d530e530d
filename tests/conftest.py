import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from harness import browser as browsers
from harness import servers
from tests.support import SHARED, Site
from workspace.embedded.connection import create_if_missing
from workspace.home import Home

os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_PROGRESS_BARS="1", HF_DATASETS_DISABLE_PROGRESS_BARS="1")
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"  # or `datasets` reports each load over the network
for variable in ("ARGILLA_API_URL", "ARGILLA_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
    os.environ.pop(variable, None)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_names = itertools.count()


@pytest.fixture(scope="session")
def empty_home(tmp_path_factory):
    """A home with its database, which is quicker to copy than to create."""
    home = Home(tmp_path_factory.mktemp("empty-home"))
    create_if_missing(home)
    return home.path


@pytest.fixture(autouse=True)
def home(empty_home, tmp_path, monkeypatch):
    path = shutil.copytree(empty_home, tmp_path / "home")
    monkeypatch.setenv("WORKSPACE_HOME", str(path))
    monkeypatch.chdir(tmp_path)
    return path


@pytest.fixture
def name():
    """A dataset name that is new on the shared servers."""
    return f"data-{os.getpid()}-{next(_names)}"


@pytest.fixture(scope="session")
def _our_site(empty_home, tmp_path_factory):
    home = shutil.copytree(empty_home, tmp_path_factory.mktemp("served") / "home")
    # Server variables that it inherits must not reach Argilla.
    with servers.ours(
        home, env={"ARGILLA_DATABASE_URL": "sqlite:///nowhere/wrong.db", "ARGILLA_BASE_URL": "/x"}
    ) as server:
        yield Site(server, home)


@pytest.fixture
def site(_our_site, home, monkeypatch):
    """Our server, running on the home that commands use."""
    monkeypatch.setenv("WORKSPACE_HOME", str(_our_site.home))
    return _our_site


@pytest.fixture(scope="session")
def _stock_site():
    if servers.stock_prefix() is None:
        pytest.skip(f"stock Argilla's services are not installed: {servers.HOW_TO_INSTALL}")
    with servers.stock(postgres=True) as server:
        yield Site(server, None)


@pytest.fixture
def stock(_stock_site, monkeypatch):
    monkeypatch.setenv("ARGILLA_API_URL", _stock_site.url)
    monkeypatch.setenv("ARGILLA_API_KEY", _stock_site.server.api_key)
    return _stock_site


@pytest.fixture(params=["site", "stock"])
def either(request):
    """Each store in turn: ours, and stock Argilla through --remote."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def browser():
    if not browsers.CHROMIUM:
        pytest.skip("Chromium is not installed")
    with browsers.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data in ../shared/data is absent")
    return SHARED / "data"


@pytest.fixture(scope="session")
def arena_file(shared, tmp_path_factory):
    """MT-Bench's real votes, or the Japanese pairs, in their published layout."""
    folder = tmp_path_factory.mktemp("arena")

    def build(kind) -> Path:
        if not (path := folder / f"{kind}.jsonl").exists():
            subprocess.run([sys.executable, SHARED / "make_inputs.py", kind, path], check=True)
        return path

    return build


SLOW_FIXTURES = {"site", "stock", "either", "browser", "shared", "hub", "small_disk", "quiet_ray"}
# These start processes of their own or load a model.
SLOW_FILES = {"test_faults.py", "test_backup.py", "test_push_and_serve.py", "test_vectors.py", "test_project.py"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames) or item.path.name in SLOW_FILES:
            item.add_marker("slow")
        # One worker takes all the tests that need stock Argilla, so that it starts once.
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        if "_stock_site" in item.fixturenames or parameters.get("either") == "stock":
            item.add_marker(pytest.mark.xdist_group("stock"))
