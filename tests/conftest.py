import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from nmsviz import cli

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """Real datasets that may not be redistributed; tests that need them are skipped without."""
    folder = Path(os.environ.get("NMSVIZ_TEST_DATA", "unset"))
    if not folder.is_dir():
        pytest.skip("NMSVIZ_TEST_DATA names no folder")
    return folder.resolve()


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or a JSON value to a file in a scratch folder."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write


@pytest.fixture
def run(monkeypatch, capfd):
    """Run the command line; gives its exit status, standard output and standard error."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["nmsviz", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        return exit.value.code or 0, *capfd.readouterr()

    return run
