import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = [sys.executable, "-W", "ignore", Path(__file__).with_name("across_ranks.py")]


@pytest.mark.only("torch")
def test_ranks_over_gloo_give_what_one_device_gives(lib, tmp_path):
    ranks = 3
    common = {**os.environ, "WORLD_SIZE": str(ranks), "MEETING": str(tmp_path / "meeting"), "GLOO_SOCKET_IFNAME": "lo"}
    processes = [
        subprocess.Popen([*PROGRAM, "gloo", lib.device], env={**common, "RANK": str(rank)}) for rank in range(ranks)
    ]
    try:
        assert [process.wait(300) for process in processes] == [0] * ranks
    finally:
        for process in processes:
            process.kill()


@pytest.mark.only("torch")
def test_ranks_over_mpi_give_what_one_device_gives(lib):
    anywhere = ["--allow-run-as-root", "--oversubscribe", "--mca", "btl", "^tcp,openib"]
    command = ["mpirun", *anywhere, "-n", "2", *PROGRAM, "mpi", lib.device]
    assert (
        subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=300, check=True).stdout.count("passed") == 2
    )
