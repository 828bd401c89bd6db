"""Running the command, and reading and comparing matrices without it."""

import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp


class Command:
    def __init__(self, name):
        found = shutil.which(name)
        assert found, f"there is no program {name}; give --sprocket=PATH"
        self.path = os.path.abspath(found)

    def run(self, *arguments, **options):
        return subprocess.run([self.path, *map(str, arguments)], capture_output=True, text=True, check=False, **options)

    def __call__(self, *arguments):
        """Standard output of a run that must succeed without a message."""
        result = self.run(*arguments)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    def info(self, *arguments):
        return json.loads(self("info", "--json", *arguments))

    def peak_memory(self, *arguments):
        """In bytes. A process inherits its parent's peak, so a small one starts the command."""
        script = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        # AddressSanitizer would hold on to what the command has freed.
        env = os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=0"}
        command = [sys.executable, "-c", script, self.path, *map(str, arguments)]
        return 1024 * int(subprocess.check_output(command, env=env))

    def refuses(self, *arguments, status=1, **options):
        """The message of a run that must fail and leave its folder as it was."""
        before = folder_contents()
        result = self.run(*arguments, **options)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        assert folder_contents() == before
        return result.stderr

    def runs_out_of_room(self, room, *arguments):
        """The message of a run that must fail because no file may grow beyond `room` bytes."""
        # In a coverage build the limit would also cut short the counts that all tests share.
        env = os.environ | {"GCOV_PREFIX": os.devnull}
        return self.refuses(
            *arguments, env=env, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        )


def folder_contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}


def market(kind, *lines, name="in.mtx"):
    """Writes a Matrix Market file, and gives its name."""
    Path(name).write_text("\n".join([f"%%MatrixMarket matrix {kind}", *lines, ""]))
    return name


def save(name, matrix):
    if name.endswith(".npz"):
        sp.save_npz(name, matrix)
    elif name.endswith(".npy"):
        np.save(name, matrix)
    else:
        scipy.io.mmwrite(name, matrix, precision=17)
    return name


def load(path):
    reader = {".npz": sp.load_npz, ".npy": np.load}.get(Path(path).suffix, scipy.io.mmread)
    return reader(str(path))


def dense(matrix):
    return matrix.toarray() if sp.issparse(matrix) else matrix


def canonical(matrix):
    result = sp.csr_matrix(matrix, copy=True)
    result.sum_duplicates()
    return result


def assert_same_entries(actual, expected):
    """Explicit zeros count, and `actual` may have no duplicates."""
    expected = canonical(expected)
    assert (actual.shape, actual.nnz) == (expected.shape, expected.nnz)
    actual = canonical(actual)
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(actual, part), getattr(expected, part))


def subset(csr, kept):
    entries = csr.tocoo()
    return sp.coo_matrix((entries.data[kept], (entries.row[kept], entries.col[kept])), shape=csr.shape)


def largest(csr, count, groups=None):
    """The `count` largest entries of each group, by default of the whole matrix. Ties keep the earlier entry."""
    groups = np.zeros(csr.nnz, int) if groups is None else groups
    magnitudes = abs(csr.data)
    order = np.lexsort((-magnitudes, ~np.isnan(magnitudes), groups))
    rank = np.arange(csr.nnz) - np.searchsorted(groups[order], groups[order])
    return subset(csr, order[rank < count])


def largest_in_rows(a, count):
    """Dense `a` with all but the `count` largest magnitudes of each row made zero. Ties keep the earlier element."""
    result = np.array(a)
    np.put_along_axis(result, np.argsort(-abs(result), axis=1, kind="stable")[:, count:], 0, axis=1)
    return result


def with_sparsity(a, share):
    return largest_in_rows(a.reshape(1, -1), a.size - round(share * a.size)).reshape(a.shape)


def two_of_four(a):
    return largest_in_rows(a.reshape(-1, 4), 2).reshape(a.shape)


def sample(dtype=np.float64, shape=(6, 12)):
    """A dense matrix that is about half zeros, with values that use all the digits of `dtype`."""
    random = np.random.default_rng(1)
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        values = random.integers(limits.min, min(limits.max, 2**63 - 1), shape, dtype=dtype)
    elif np.issubdtype(dtype, np.complexfloating):
        values = random.normal(size=shape) + 1j * random.normal(size=shape)
    else:
        values = random.normal(size=shape)
    values[random.random(shape) < 0.5] = 0
    return values.astype(dtype)
