"""`init`: starting a settings file."""

from pathlib import Path

from workspace.errors import InputError
from workspace.settings import BUNDLED, CUSTOM, TASKS


def init(task: str, file: str | Path) -> tuple[Path, Path]:
    """Write a copy of a task's settings, with its guidelines beside it, to edit for your own data."""
    settings = Path(file).expanduser()
    guidelines = settings.with_suffix(".md")
    if task not in (*TASKS, CUSTOM) or settings.suffix not in (".yaml", ".yml"):
        raise InputError(f"Give one of {', '.join(TASKS)} or {CUSTOM}, and a file name that ends in .yaml.")
    if taken := next((path for path in (settings, guidelines) if path.exists()), None):
        raise InputError(f"{taken} exists. Choose another name.")
    text = (BUNDLED / "settings" / f"{task}.yaml").read_text(encoding="utf-8")
    text = text.replace(f"guidelines: {task}.md", f"guidelines: {guidelines.name!r}")
    text = text.replace("benchmark: true", "benchmark: false")  # your own data is not one until you say so
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(text, encoding="utf-8")
    guidelines.write_bytes((BUNDLED / "guidelines" / f"{task}.md").read_bytes())
    return settings, guidelines
