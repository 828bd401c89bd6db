"""Usage, exit status, the progress bar, and the safety of an existing output."""

import os
import pty
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import load, market, sample, save


@pytest.mark.parametrize("command", ["", "info", "convert", "prune"])
def test_help_has_examples(sprocket, command):
    assert f"Examples:\n  sprocket {command}" in sprocket(*command.split(), "--help")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "give a command"),
        ("squash in.npy", "squash"),
        ("info", "FILE"),
        ("info in.npy --spy in.npy", "must end in .png"),
        ("convert in.npy", "OUT"),
        ("convert in.npy out.xlsx", "must end in .mtx"),
        ("convert in.npy out.csv", "edge lists are only read"),
        ("convert in.npy out.npz --duplicates most", "takes sum, mean, first, last, min or max"),
        ("convert in.npy out.npz --dtype float16", "no sparse float16"),
        ("convert in.npy out.npy --dtype float8_e5m2", "a .safetensors file holds them"),
        ("convert in.npy out.npz --dtype float8_e4m3fn", "a .safetensors file holds them"),
        ("convert in.npy out.npy --to mask", "--to takes"),
        ("prune in.npy out.npy --top-k 1 --diagonal lump --to mask", "which --to mask cannot show"),
        ("prune in.npy out.npy --scores in.npy", "needs a rule"),
        ("prune in.npy out.npy --mask in.npy --row-scale in.npy", "needs a rule"),
        ("prune in.npy out.npy --percent 5 --mask in.npy", "give --sparsity"),
        ("prune in.npy out.npy --mask in.csv", "convert it to .npz first"),
        ("prune in.npy out.npy --relative 0.5 --per row --by smallest_magnitude", "compares with the largest"),
        ("prune in.safetensors out.safetensors --top-k 1 --scores in.npy", "with the same tensor names"),
        ("convert in.npy out.mtx --to dia", "only a .npz file holds dia"),
        ("prune in.npy out.npz --top-k 1 --together", "from one .safetensors file to another"),
        ("prune in.safetensors out.safetensors --n-of-m 2:4 --together", "only with --sparsity or --top-k"),
        ("prune in.npy out.npz --percent 5 --by value", "give --sparsity"),
        ("prune in.npy out.npz --band 0: --by value", "needs a rule"),
        ("convert in.npy out.npz --symmetric", "--symmetric goes only with an edge list"),
        ("convert in.csv out.npz --symmetric --shape 2x3", "square"),
        ("convert in.csv out.npz --columns 1", "two or three"),
        ("convert in.csv out.npz --base 2", "0 or 1"),
        ("convert in.npy out.npz --tensor w", "only with a .safetensors"),
        ("convert in.npy out.safetensors --to csr", "holds only dense"),
        ("convert in.safetensors out.safetensors", "but not both"),
        ("info in.safetensors --spy out.png", "name it with --tensor"),
        ("prune in.safetensors out.safetensors --top-k 1 --tensor w", "would leave out"),
        ("prune in.safetensors out.safetensors --top-k 1 --transpose", "keeps its layout"),
        ("prune in.safetensors out.npy --top-k 1 --only w", "give --tensor"),
        ("prune in.npy out.npz --sparsity 50", "from 0 to 1"),
        ("prune in.npy out.npz --relative 0.5", "needs --per row"),
        ("prune in.npy out.npz --percent 5 --per row", "--per row goes only with"),
        ("prune in.npy out.npz --band 1:0", "lowest diagonal first"),
        ("convert in.npy out.npz --to ell", "--to takes"),
        ("convert in.npy out.npz --to dense", "holds a sparse matrix"),
        ("convert in.npy out.npy --to csr", "holds only dense"),
        ("convert in.npy out.mtx --block 2x2", "only a .npz"),
        ("convert in.npy out.npz --to bsr", "needs --block"),
        ("convert in.npy out.npz --to csr --block 2x2", "only with --to bsr"),
        ("convert in.npy out.npz --block 0x2", "positive"),
        ("convert in.npy out.mtx --uncompressed", "only with a .npz"),
        ("prune in.npy out.npz", "--threshold"),
        ("prune in.npy out.npz --threshold 1 --percent 5", "1 option"),
        ("prune in.npy out.npz --threshold nan", "0 or more"),
        ("prune in.npy out.npz --percent 101", "from 0 to 100"),
        ("prune in.npy out.npz --top-k -1", "0 or more"),
        ("prune in.npy out.npz --top-k-per-row 1.5", "whole number"),
        ("prune in.npy out.npz --n-of-m 2", "such as 2:4"),
        ("prune in.npy out.npz --n-of-m 4:2", "cannot keep 4 of every 2"),
    ],
)
def test_bad_usage_exits_with_2(sprocket, arguments, cause):
    save("in.npy", sample())
    assert cause in sprocket.refuses(*arguments.split(), status=2)


@pytest.mark.parametrize("extension", [".mtx", ".npz", ".npy"])
def test_a_missing_file_or_a_folder_is_named(sprocket, extension):
    assert f"absent{extension}: No such file" in sprocket.refuses("info", f"absent{extension}")
    Path(f"folder{extension}").mkdir()
    assert f"folder{extension}: " in sprocket.refuses("info", f"folder{extension}")
    name = save("in.npy", sample())
    assert "not a regular file" in sprocket.refuses("convert", name, f"folder{extension}")
    assert f"absent/out{extension}: cannot create" in sprocket.refuses("convert", name, f"absent/out{extension}")


@pytest.mark.parametrize("out", ["out.mtx", "out.mtx.gz", "out.mtx.zst", "out.npz", "out.npy", "out.safetensors"])
def test_a_failed_write_leaves_the_old_output_whole(sprocket, out):
    Path(out).write_text("precious")
    message = sprocket.runs_out_of_room(200, "convert", save("in.npy", sample()), out)
    assert f"{out}: File too large" in message


def test_replacing_a_file_keeps_its_permissions_and_links(sprocket):
    path = Path(save("in.npy", sample()))
    path.chmod(0o640)
    Path("link.npy").symlink_to(path)
    sprocket("convert", "link.npy", "link.npy", "--transpose")
    assert load(path).tolist() == sample().T.tolist()
    assert path.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["in.npy", "link.npy"]


def has_unnamed_files():
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_kill_leaves_no_draft(sprocket, ending):
    if ending == signal.SIGKILL and not has_unnamed_files():
        pytest.skip("on this file system every file has a name")
    os.mkfifo("in.mtx")
    with subprocess.Popen([sprocket.path, "convert", "in.mtx", "out.mtx"]) as process, open("in.mtx", "w"):
        open_files = [os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
        assert any(name.startswith(os.getcwd()) and "in.mtx" not in name for name in open_files)
        process.send_signal(ending)
        assert process.wait() == -ending
    assert os.listdir() == ["in.mtx"]


@pytest.mark.parametrize("on_terminal", [True, False])
def test_long_work_shows_a_bar_only_on_a_terminal(sprocket, on_terminal):
    text = Path(market("coordinate pattern general", "1 1 1", "1 1")).read_text()
    os.mkfifo("slow.mtx")
    screen, standard_error = pty.openpty() if on_terminal else os.pipe()
    start = time.monotonic()
    run = subprocess.Popen([sprocket.path, "info", "slow.mtx"], stdout=subprocess.DEVNULL, stderr=standard_error)
    with open("slow.mtx", "w") as pipe:
        has_drawn = select.select([screen], [], [], 60 if on_terminal else 1.5)[0]
        assert bool(has_drawn) == on_terminal
        assert time.monotonic() - start > 1
        pipe.write(text)
    assert run.wait() == 0
    os.write(standard_error, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    assert (b"\rreading [" in shown and shown.endswith(b"\r\x1b[Kend")) if on_terminal else shown == b"end"
