"""Tests of the command, with SciPy as the judge: pytest clients/tests/cli --sprocket=build/host/bin/sprocket"""

import pytest

pytest.register_assert_rewrite("support")


def pytest_addoption(parser):
    parser.addoption("--sprocket", default="sprocket", help="the command to test")


@pytest.fixture
def sprocket(request, tmp_path, monkeypatch):
    """The command. The test runs in an empty folder of its own."""
    from support import Command

    command = Command(request.config.getoption("--sprocket"))
    monkeypatch.chdir(tmp_path)
    return command
