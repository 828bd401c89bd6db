"""Prunes half of a language model's weights by one ranking over all its layers, as PyTorch does and with Sprocket."""

import argparse
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.utils import prune

import sprocket

ON_GPU = torch.cuda.is_available()


def memory() -> tuple[int, int]:
    """The bytes in use, and the most since the last call."""
    if ON_GPU:
        torch.cuda.synchronize()
        found = torch.cuda.memory_allocated(), torch.cuda.max_memory_allocated()
        torch.cuda.reset_peak_memory_stats()
        return found
    kilobytes = dict(re.findall(r"(\w+):\s+(\d+) kB", Path("/proc/self/status").read_text()))
    Path("/proc/self/clear_refs").write_text("5")
    return 1024 * int(kilobytes["VmRSS"]), 1024 * int(kilobytes["VmHWM"])


def layer_of(weight: Any) -> Any:
    layer = torch.nn.Module()
    layer.weight = torch.nn.Parameter(weight)
    return layer


def with_sprocket(layers: list[Any]) -> None:
    sprocket.prune_together([layer.weight for layer in layers], sparsity=0.5, inplace=True)


def with_pytorch(layers: list[Any]) -> None:
    prune.global_unstructured([(layer, "weight") for layer in layers], prune.L1Unstructured, amount=0.5)


def pruned(name: str, weights: list[Any], method: Callable[[list[Any]], None]) -> Any:
    """Prunes copies of the weights, and returns the magnitudes that are left, sorted."""
    for part in (slice(8), slice(None)):  # the first round is small, and loads the kernels
        layers = [layer_of(weight[part].clone()) for weight in weights]
        before, start = memory()[0], time.perf_counter()
        method(layers)
        peak, seconds = memory()[1] - before, time.perf_counter() - start
    print(f"{name}: {1e3 * seconds:.1f} ms, and {peak / 1e6:.1f} MB beyond the weights")
    magnitudes = torch.cat([layer.weight.detach().abs().flatten() for layer in layers])
    return magnitudes[magnitudes != 0].sort().values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="distilbert/distilgpt2", help="a name on Hugging Face, or a folder")
    model = transformers.AutoModel.from_pretrained(parser.parse_args().model).to("cuda" if ON_GPU else "cpu")
    kinds = (torch.nn.Linear, transformers.pytorch_utils.Conv1D)
    weights = [module.weight.detach() for module in model.modules() if isinstance(module, kinds)]
    print(f"{sum(weight.numel() for weight in weights):,} weights in {len(weights)} layers, on {model.device}")

    # Where magnitudes tie, PyTorch does not say which it keeps, so positions are not compared.
    ours, theirs = pruned("Sprocket", weights, with_sprocket), pruned("PyTorch", weights, with_pytorch)
    if not torch.equal(ours, theirs):
        sys.exit("They keep different magnitudes")
    print(f"Both keep the same {len(ours):,} magnitudes")


if __name__ == "__main__":
    main()
