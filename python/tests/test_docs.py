import doctest
import re
from pathlib import Path

import numpy as np
import pytest

import sprocket

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("name", sorted(set(sprocket.__all__) - {"Packed", "accelerate", "backend"}))
def test_the_examples_of_a_docstring(name):
    [test] = doctest.DocTestFinder(recurse=False).find(getattr(sprocket, name), globs={"np": np, "sprocket": sprocket})
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted > 0 and failed == 0


def examples_of(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.only("torch")
def test_the_examples_of_the_manual(lib):
    for page in ("README.md", "docs/python.md"):
        assert examples_of(page)
        exec("\n".join(examples_of(page)), {})


def test_the_version_is_the_librarys():
    assert f'\nversion = "{sprocket.__version__}"\n' in (ROOT / "pyproject.toml").read_text()
