import re

import pytest

from nmsviz.auditing.checks import CHECKS
from nmsviz.core.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    code
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)
]


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_examples_run_and_their_assertions_hold(code):
    assert "assert" in code
    exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_check_is_listed():
    listed = (ROOT / "docs/audit.md").read_text("utf-8")
    assert [check for check in CHECKS if f"`{check}`" not in listed] == []
