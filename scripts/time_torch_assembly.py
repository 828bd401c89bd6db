#!/usr/bin/env python3
"""Times PyTorch's coalesce and to_sparse_csr on inputs drawn like those of sprocket-bench's native-assembly."""

import statistics

import torch

REPETITIONS = 7


def random_rows(size: int, draws: int) -> torch.Tensor:
    """The distinct positions, as row * size + column, among `draws` random columns in each row."""
    rows = torch.arange(size, device="cuda").repeat_interleave(draws)
    return torch.unique(rows * size + torch.randint_like(rows, size))


def stencil(side: int) -> torch.Tensor:
    """The positions of a 27-point stencil: the third Kronecker power of a tridiagonal pattern."""
    line = torch.arange(side, device="cuda")
    rows, columns = ((line[:, None] - line).abs() <= 1).nonzero().T
    step = rows * side**3 + columns
    return ((step[:, None, None] * side + step[:, None]) * side + step).flatten()


def milliseconds(positions: torch.Tensor, size: int) -> float:
    """One entry in eight gets a duplicate, and all are shuffled."""
    positions = torch.cat([positions, positions[::8]])
    positions = positions[torch.randperm(len(positions), device="cuda")]
    indices = torch.stack([positions // size, positions % size])
    values = torch.rand(len(positions), device="cuda")
    times = []
    for _ in range(REPETITIONS + 1):
        matrix = torch.sparse_coo_tensor(indices, values, (size, size), check_invariants=False)
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        matrix.coalesce().to_sparse_csr()
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    return float(statistics.median(times[1:]))


if __name__ == "__main__":
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
    print(f"stencil {milliseconds(stencil(128), 128**3):.2f} ms")
    print(f"uniform {milliseconds(random_rows(1 << 22, 16), 1 << 22):.2f} ms")
    print(f"weights {milliseconds(random_rows(16384, 4096), 16384):.2f} ms")
