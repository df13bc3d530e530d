import subprocess
import sys

import pytest

from workspace import api


def test_every_name_is_there_and_no_other():
    assert [getattr(api, name).__name__ for name in dir(api)] == sorted(api.__all__)
    with pytest.raises(AttributeError, match="opening"):
        _ = api.opening


@pytest.mark.parametrize("name", ["audit", "export", "push", "report"])
def test_a_function_imports_without_the_others(name):
    code = f"import sys; from workspace.api import {name}; sys.exit('workspace.commands.backup' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
