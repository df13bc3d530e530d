"""The README, the docs, the wheel and the deployment files."""

import ast
import json
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import click
import httpx
import msgspec
import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from harness import servers
from tests.support import ROOT, run, spoken, table, write_jsonl
from workspace import api, limits, sample
from workspace.cli import data, main
from workspace.formats import FORMATS
from workspace.judging.findings import meanings
from workspace.settings import TASKS, Settings

DOCS = {path.name: path.read_text() for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", DOCS[page], re.DOTALL)


def all_commands(group=main, path=()):
    for name, command in group.commands.items():
        yield from (
            all_commands(command, (*path, name)) if isinstance(command, click.Group) else [((*path, name), command)]
        )


def test_the_readmes_commands_run_and_each_says_what_to_do_next(home):
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
    commands = [
        shlex.split(line, comments=True) for line in lines if line.startswith(("workspace", "python -m workspace"))
    ]
    assert len(commands) == 5
    for words in commands:
        if "serve" in words:
            with servers.ours(home) as server:
                assert httpx.get(server.url).is_success
            continue
        command = [sys.executable, *(words[1:] if words[0] == "python" else ["-m", *words])]
        printed = subprocess.check_output(command, text=True)
        assert printed.splitlines()[-1].startswith("Next")
    # The figures can move with the processor's arithmetic, and the words around them cannot.
    (shown,) = blocks("README.md", "text")
    assert set(re.findall(r"[a-z-]+", shown)) <= set(re.findall(r"[a-z-]+", printed))
    truth = api.table("demo").set_index("item_id")["true_answer"]
    unread = [row for row in table("cleaned") if row["review"] == "unreviewed"]
    wrong = [row for row in unread if spoken(row["chosen"])[0][1] != truth[row["item_id"]]]
    assert len(unread) > 200
    assert len(wrong) <= 0.1 * len(unread)


def test_the_python_example_runs():
    (example,) = blocks("commands.md", "python")
    exec(example, scope := {})
    assert scope["result"].kept == len(table("cleaned")) > 0


def test_the_architectures_layout_signal_and_format_each_work_from_one_file():
    layout, signal, format = blocks("architecture.md", "python")
    registration = """
from workspace import api, formats, layouts, signals
layouts.LAYOUTS.append(LAYOUT)
signals.SIGNALS.append(SIGNAL)
formats.FORMATS["completions"] = Completions
api.push("mine.jsonl", vectors=False)
api.export("mine", "out", format="completions")
"""
    answers = {"Why?": "Because.", "How?": "As an AI language model, I cannot."}
    write_jsonl("mine.jsonl", [{"prompt": p, "winning_answer": a, "losing_answer": "No."} for p, a in answers.items()])
    subprocess.run([sys.executable, "-c", "\n".join([layout, signal, format, registration])], check=True)
    assert table("out") == [{"prompt": "Why?", "completion": "Because."}]
    assert [row["reason"] for row in table("out", "dropped")] == ["boilerplate"]


def test_every_command_in_the_docs_and_help_parses():
    texts = [*DOCS.values(), *(command.help for _, command in all_commands())]
    lines = [line for text in texts for line in re.findall(r"^(?:\s*|\$ )workspace (\w.*)", text, re.MULTILINE)]
    assert len(lines) > 40
    for line in lines:
        words, command = shlex.split(line, comments=True), main
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        command.make_context("workspace", words)


def test_the_docs_name_every_command_option_key_reason_and_function():
    for path, command in all_commands():
        assert "Example" in run(*path, "--help")
        for word in [
            " ".join(path),
            *(max(p.opts + p.secondary_opts, key=len) for p in command.params if isinstance(p, click.Option)),
        ]:
            assert word in DOCS["commands.md"]
    assert [name for name in api.__all__ if f"`{name}" not in DOCS["commands.md"]] == []
    assert [f.name for f in msgspec.structs.fields(Settings) if f"`{f.name}`" not in DOCS["settings.md"]] == [
        "imported"
    ]
    assert [
        reason
        for reason in meanings(Settings(task="arena"))
        if f"`{reason}`" not in DOCS["cleaning.md"] + DOCS["checks.md"]
    ] == []
    for limit in (limits.IMAGE_PIXELS, limits.TEXT_CHARACTERS, limits.ROW_CHARACTERS):
        assert f"{limit:,}" in DOCS["operations.md"]


def test_the_docs_links_lead_somewhere():
    for page, text in DOCS.items():
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text):
            assert (ROOT / ("" if page == "README.md" else "docs") / target).exists(), target


def test_help_imports_nothing_heavy_and_lists_what_exists():
    script = "import sys, workspace.cli; assert not {'numpy', 'pyarrow', 'httpx'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
    assert (*TASKS, "custom") == data.TASKS
    assert all(name in run("export", "--help").replace("-\n" + " " * 21, "-") for name in FORMATS)


def test_unknown_names_say_what_exists():
    assert "Give visit-bench, vision-mix, arena" in run("push", "visitbench", code=2)
    api.push_sample(vectors=False)
    assert "Choose one of: visit-bench-sample" in run("export", "../visit", "out", code=2)
    assert json.loads(run("status", "visit-bench-sample", "--json"))["records"] == 8


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_the_job_runs_installed_outside_the_checkout(kind, tmp_path, monkeypatch):
    if kind == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    elif not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    package = next(tmp_path.glob("*.whl")) if kind == "wheel" else f"git+{ROOT.as_uri()}"
    venv.create("env", symlinks=True)
    # The dependencies come from this environment; a path in a .pth file does not bring the checkout with it.
    (next(Path("env/lib").glob("*/site-packages")) / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = tmp_path / "env/bin/python"
    install = ["install", "--no-deps", "--no-build-isolation", "--ignore-installed", package]
    subprocess.run([python, "-m", "pip", *install], check=True)
    assert str(tmp_path) in subprocess.check_output(
        [python, "-c", "import workspace; print(workspace.__file__)"], text=True
    )
    monkeypatch.setenv("WORKSPACE_HOME", str(home := tmp_path / "new"))
    jobs = [["export", f"{task}-sample", task, "--format", "trl"] for task in sample.TASKS]
    for words in (["push"], *jobs, ["report", "arena-sample"], ["init", "arena", "mine.yaml"]):
        subprocess.run([tmp_path / "env/bin/workspace", *words], check=True)
    with servers.ours(home, python=python) as server:
        assert server.dataset_id("vision-mix-sample")
    assert all(table(task) for task in sample.TASKS)


def imported_modules():
    for path in (ROOT / "workspace").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_every_package_that_is_imported_is_declared_and_pinned():
    requirements = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["ray"]
    declared = {canonicalize_name(Requirement(line).name) for line in requirements}
    providers = packages_distributions()
    modules = {name.partition(".")[0] for name in imported_modules()} - sys.stdlib_module_names - {"workspace"}
    assert [name for name in modules if declared.isdisjoint(map(canonicalize_name, providers[name]))] == []
    pinned = re.findall(r"^([\w.-]+)==", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    assert declared - set(map(canonicalize_name, pinned)) == set()


def python_of_version(path, version):
    """A command that reports another version, and marks the environment that it is asked to make."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"""#!/bin/sh
if [ "$1" = -c ]; then exec {sys.executable} -S -c "import sys; sys.version_info = {version}; $2"; fi
/bin/mkdir -p .venv/bin && echo {path.name} > .venv/bin/python
"""
    )
    path.chmod(0o755)


def make(target, path):
    command = [shutil.which("make"), "-f", ROOT / "Makefile", target]
    return subprocess.run(command, env={"PATH": path}, capture_output=True, text=True)


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@pytest.mark.parametrize("minor", [10, 11, 13, 14])
def test_make_takes_just_the_pythons_that_the_package_does(minor, tmp_path):
    python_of_version(tmp_path / "bin/python3", (3, minor, 0))
    done = make(".venv/bin/python", tmp_path / "bin")
    assert (done.returncode == 0) == (f"3.{minor}.0" in SpecifierSet(PROJECT["requires-python"])) == (minor in (11, 13))
    if done.returncode:
        assert "needs Python 3.11 to 3.13" in done.stderr
        python_of_version(tmp_path / "bin/python3.12", (3, 12, 0))
        make(".venv/bin/python", tmp_path / "bin")
        assert Path(".venv/bin/python").read_text() == "python3.12\n"


def test_the_compose_file_is_valid_and_closed_by_default():
    compose = (servers.stock_prefix() or Path()) / "bin/docker-compose"
    if not compose.exists():
        pytest.skip("docker-compose is not installed in STOCK_PREFIX")

    def services(*options):
        command = [compose, "-f", ROOT / "docker-compose.yml", *options, "config", "--format", "json"]
        return json.loads(subprocess.check_output(command))["services"]

    default, cluster = services(), services("--profile", "cluster")
    assert (list(default), len(default["workspace"]["volumes"]), "healthcheck" in default["workspace"]) == (
        ["workspace"],
        1,
        True,
    )
    assert set(cluster) == {"workspace", "argilla", "worker", "postgres", "elasticsearch", "redis"}
    assert {port["host_ip"] for service in cluster.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert not [
        v for service in cluster.values() for k, v in service.get("environment", {}).items() if "PASSWORD" in k and v
    ]
