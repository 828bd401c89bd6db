"""Threads, forks, streams and memory."""

import multiprocessing
import subprocess
import sys
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from cases import check

import sprocket
from sprocket import _native
from sprocket._frameworks import framework_of


def dense(seed, size=400):
    return np.random.default_rng(seed).integers(-2, 3, (size, size)).astype("float32")


def is_converted_rightly(seed):
    return np.array_equal(sprocket.convert(sprocket.convert(dense(seed), "csr"), "csc").toarray(), dense(seed))


def run_python(code):
    return subprocess.run(
        [sys.executable, "-c", code], check=True, timeout=120, stdout=subprocess.PIPE, text=True
    ).stdout


def test_importing_imports_no_framework():
    modules = run_python("import sprocket, sys; sprocket.accelerate(); print(*sys.modules)").split()
    assert not {"numpy", "scipy", "torch", "cupy", "jax"} & set(modules)


def test_several_threads(lib):
    def work(seed):
        with lib.current():
            values = dense(seed, 100)
            for _ in range(5):
                result = sprocket.prune(lib.array(values), threshold=1, format="csr")
                check(lib, result, "csr", "float32", values, abs(values) > 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_other_threads_run_during_a_call():
    rows = np.random.default_rng(0).integers(0, 10**5, 10**6)
    sprocket.assemble(rows[:9], rows[:9], rows[:9], shape=(10**5, 10**5))
    calls, go = [], threading.Event()

    def watch():
        go.wait()
        calls.append(sys._current_frames()[threading.main_thread().ident].f_code.co_name)

    watcher, interval = threading.Thread(target=watch), sys.getswitchinterval()
    watcher.start()
    sys.setswitchinterval(60)  # so that only a call that gives up the GIL lets the watcher in
    try:
        go.set()
        sprocket.assemble(rows, rows, rows, shape=(10**5, 10**5))
    finally:
        sys.setswitchinterval(interval)
    watcher.join()
    assert calls == ["execute"]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers():
    assert is_converted_rightly(0)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert all(pool.map_async(is_converted_rightly, range(4)).get(60))


@pytest.mark.only("torch")
def test_a_worker_that_is_first_to_import_sprocket(lib):
    if lib.device != "cpu":
        pytest.skip("a forked worker has no GPU")
    code = """
import torch
torch.set_num_threads(2)
w = torch.ones(1000, 1000).exp()

def entries(_):
    import sprocket
    return sprocket.convert(w, "csr")._nnz() + sprocket.convert(w.numpy(), "csr").nnz

print(*torch.utils.data.DataLoader(
    range(2), collate_fn=entries, num_workers=1, timeout=60, multiprocessing_context="fork"))
"""
    assert run_python(code).split() == ["2000000"] * 2


@pytest.mark.parametrize("layout", [lambda w: w, lambda w: w.T, lambda w: w[:, 1:]])
def test_an_input_is_not_copied(layout):
    w = layout(np.zeros((1000, 1000)))
    sprocket.convert(w, "csr")
    tracemalloc.start()
    sprocket.convert(w, "csr")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < w.nbytes / 100


@pytest.mark.parametrize("waits", [False, True])
def test_scratch_comes_from_the_allocator_and_goes_back(monkeypatch, waits):
    """As on a GPU."""
    blocks = []

    def allocate(size):
        blocks.append(np.empty(size, "uint8"))
        return _native.Array(blocks[-1])

    framework = framework_of(dense(0), "")
    monkeypatch.setattr(framework, "queue", lambda: _native.Queue(-1, 1, 0, None, allocate, waits), raising=False)
    assert is_converted_rightly(0)
    unused = [np.empty(1)]
    assert {sys.getrefcount(block) for block in blocks} == {sys.getrefcount(block) for block in unused}

    def refuse(size):
        raise MemoryError("the framework's own words")

    monkeypatch.setattr(framework, "queue", lambda: _native.Queue(-1, 1, 0, None, refuse, waits))
    with pytest.raises(MemoryError, match="own words"):
        sprocket.convert(dense(0), "csr")


def test_a_stream_lives_as_long_as_a_plan_on_it(monkeypatch):
    owners = [threading.Event()]  # any object will do
    stream = weakref.ref(owners[0])
    monkeypatch.setattr(framework_of(dense(0), ""), "queue", lambda: _native.Queue(-1, 1, 0, owners.pop(), None, False))
    _, refresh = sprocket.convert(dense(0), "csr", return_refresh=True)
    assert stream() is not None
    del refresh
    assert stream() is None


@pytest.mark.only("torch-gpu", "cupy")
def test_work_follows_the_current_stream(lib):
    values = dense(0, 2000)
    source, late, busy = lib.array(values), lib.array(values * 0), lib.array(np.ones(2**27, "float32"))
    for delay in (1, 200):  # the first round loads the kernels, which waits
        late *= 0
        for _ in range(delay):
            busy += 1
        late += source
        pruned = sprocket.prune(late, threshold=1)
        result = sprocket.convert(pruned, "csc")
        late *= 0
        check(lib, result, "csc", "float32", values, abs(values) > 1)


@pytest.mark.only("torch-gpu")
def test_pytorch_counts_our_memory(lib):
    cuda = lib.torch.cuda
    rows, values = lib.array(np.random.default_rng(0).integers(0, 1000, 10**6)), lib.array(np.ones(10**6))
    before = cuda.memory_allocated()
    cuda.reset_peak_memory_stats()
    sprocket.assemble(rows, rows, values, shape=(1000, 1000))
    assert cuda.max_memory_allocated() > before + 10**6
    assert cuda.memory_allocated() == before


@pytest.mark.only("torch-gpu")
def test_a_graph_replays_a_refresh(lib):
    torch = lib.torch
    values = lib.array([1.0, 2.0, 3.0])
    matrix, refresh = sprocket.assemble([1, 0, 1], [0, 1, 0], values, shape=(2, 2), return_refresh=True)
    refresh(values)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        refresh(values)
    values *= 10
    graph.replay()
    assert matrix.values().tolist() == [20, 40]
