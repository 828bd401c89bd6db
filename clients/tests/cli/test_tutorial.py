"""The terminal sessions of docs/tutorial.md."""

import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def test_the_commands_of_the_tutorial_print_what_it_shows(sprocket):
    shutil.copy(ROOT / "clients/examples/small.mtx", ".")
    sessions = re.findall(r"^```console\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.MULTILINE | re.DOTALL)
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(sessions), re.MULTILINE)
    path = f"{Path(sprocket.path).parent}:{os.environ['PATH']}"
    assert steps
    for command, shown in steps:
        environment = os.environ | {"PATH": path, "SPROCKET_DEVICE": "cpu"}
        printed = subprocess.check_output(command, shell=True, text=True, env=environment)
        assert re.sub(r"\w+ back end", "host back end", printed) == shown
