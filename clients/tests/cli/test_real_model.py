"""A published model, judged by the safetensors library and NumPy. Only `.ci/run model` runs it: it takes minutes."""

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from support import two_of_four, with_sparsity


@pytest.mark.parametrize(
    ("flag", "rule"), [("--n-of-m=2:4", two_of_four), ("--sparsity=0.5", lambda a: with_sparsity(a, 0.5))]
)
def test_distilgpt2_is_pruned_as_by_numpy_in_bounded_memory(sprocket, flag, rule):
    path = hf_hub_download("distilbert/distilgpt2", "model.safetensors")
    peak = sprocket.peak_memory("prune", path, "out.safetensors", flag)

    largest = 0
    with safe_open(path, "numpy") as original, safe_open("out.safetensors", "numpy") as pruned:
        names = original.keys()
        assert (pruned.keys(), pruned.metadata()) == (names, original.metadata())
        for name in names:
            a = original.get_tensor(name)
            largest = max(largest, a.nbytes)
            np.testing.assert_array_equal(pruned.get_tensor(name), rule(a) if a.ndim == 2 else a, name, strict=True)
    print(f"{flag}: {len(names)} tensors match; peak memory {peak / 2**20:.0f} MiB, {peak / largest:.2f} x the largest")
    assert peak < 3 * largest
