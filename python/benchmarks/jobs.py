"""The jobs, each as Sprocket, PyTorch and CuPy do it. The frameworks' code is the fastest that we know of."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

import sprocket

Call = Callable[[], Any]


@dataclass
class Job:
    ours: Call  # on tensors, with 64-bit indices
    pytorch: Call
    agree: Callable[[Any, Any], bool]  # on the results of those two
    # On CuPy's objects, with 32-bit indices: makes the inputs, and gives CuPy's call and ours.
    on_cupy: Callable[[Any], tuple[Call, Call]] | None = None
    reset: Call = lambda: None  # before each run, and not timed


def same_matrix(a: Any, b: Any) -> bool:
    a, b = (x.to_sparse_coo().coalesce() for x in (a, b))
    return bool(a.shape == b.shape and torch.equal(a.indices(), b.indices()) and torch.equal(a.values(), b.values()))


def same_but_for_ties(scores: Any, ours: Any, theirs: Any, count: int) -> bool:
    """Each row of `ours` marks `count` entries, and differs from `theirs` only in those of the least kept score."""
    cut = torch.where(theirs, scores, torch.inf).amin(-1, keepdim=True)
    return bool((ours.sum(-1) == count).all() and ((ours == theirs) | (scores == cut)).all())


def weights(*shape: int, dtype: Any = torch.float32) -> Any:
    """With no zeros, so that the non-zeros of a result are what was kept."""
    w = torch.randn(shape).to(dtype)
    return w.masked_fill_(w == 0, 1)


def square(entries: int) -> Any:
    return weights(int(entries**0.5), int(entries**0.5))


def layer(entries: int, dtype: Any) -> Any:
    return weights(*((4096, 11008) if entries > 10**7 else (64, entries // 2048 * 32 + 32)), dtype=dtype)


def triples(entries: int) -> tuple[Any, Any, int]:
    """Shuffled, 16 a row. The values are small integers, whose sums are exact in any order."""
    size = entries // 16
    return torch.randint(size, (2, entries)), torch.randint(1, 9, (entries,)).float(), size


def compressed(entries: int) -> Any:
    edges, values, size = triples(entries)
    return torch.sparse_coo_tensor(edges, values, (size, size)).coalesce().to_sparse_csr()


def cupy_csr(cupy: Any, a: Any) -> Any:
    from cupyx.scipy import sparse

    arrays = (a.values(), a.col_indices().int(), a.crow_indices().int())
    matrix = sparse.csr_matrix(tuple(map(cupy.from_dlpack, arrays)), tuple(a.shape))
    matrix.has_canonical_format = True
    return matrix


def dense_to_csr(entries: int) -> Job:
    w = square(entries)
    w *= torch.rand_like(w) < 0.1

    def on_cupy(cupy: Any) -> tuple[Call, Call]:
        from cupyx.scipy import sparse

        x = cupy.from_dlpack(w)
        return lambda: sparse.csr_matrix(x), lambda: sprocket.convert(x, "csr")

    return Job(lambda: sprocket.convert(w, "csr"), w.to_sparse_csr, same_matrix, on_cupy)


def coo_to_csr(entries: int) -> Job:
    edges, values, size = triples(entries)
    coo = torch.sparse_coo_tensor(edges, values, (size, size))

    def on_cupy(cupy: Any) -> tuple[Call, Call]:
        from cupyx.scipy import sparse

        x = sparse.coo_matrix((cupy.from_dlpack(values), tuple(cupy.from_dlpack(edges.int()))), (size, size))
        return x.tocsr, lambda: sprocket.convert(x, "csr")

    return Job(lambda: sprocket.convert(coo, "csr"), lambda: coo.coalesce().to_sparse_csr(), same_matrix, on_cupy)


def csr_to_csc(entries: int) -> Job:
    a = compressed(entries)

    def on_cupy(cupy: Any) -> tuple[Call, Call]:
        x = cupy_csr(cupy, a)
        return x.tocsc, lambda: sprocket.convert(x, "csc")

    return Job(lambda: sprocket.convert(a, "csc"), a.to_sparse_csc, same_matrix, on_cupy)


def threshold(entries: int) -> Job:
    w = square(entries)
    return Job(lambda: sprocket.prune(w, threshold=0.5), lambda: torch.nn.functional.hardshrink(w, 0.5), torch.equal)


def global_pruning(entries: int) -> Job:
    w = square(entries)
    kept = w.numel() - round(w.numel() / 2)

    def pytorch() -> Any:
        scores = w.abs()
        return w * (scores >= scores.flatten().topk(kept, sorted=False).values.min())

    def on_cupy(cupy: Any) -> tuple[Call, Call]:
        x = cupy.from_dlpack(w)
        return lambda: x * (abs(x) >= cupy.sort(abs(x).ravel())[-kept]), lambda: sprocket.prune(x, sparsity=0.5)

    def agree(a: Any, b: Any) -> bool:
        return same_but_for_ties(w.abs().flatten(), a.flatten() != 0, b.flatten() != 0, kept)

    return Job(lambda: sprocket.prune(w, sparsity=0.5), pytorch, agree, on_cupy)


def top_32(entries: int) -> Job:
    columns = 4096 if entries > 10**7 else 256
    w = weights(entries // columns, columns)

    def pytorch() -> Any:
        """Its rows are left unsorted."""
        places = w.abs().topk(32, sorted=False).indices
        offsets = torch.arange(0, places.numel() + 1, 32, device=w.device)
        return torch.sparse_csr_tensor(offsets, places.flatten(), w.gather(1, places).flatten(), w.shape)

    def agree(a: Any, b: Any) -> bool:
        return same_but_for_ties(w.abs(), a.to_dense() != 0, b.to_dense() != 0, 32)

    return Job(lambda: sprocket.prune(w, top_k=32, per="row", format="csr"), pytorch, agree)


def scaled_half(entries: int) -> Job:
    w = layer(entries, torch.bfloat16)
    scale, half = torch.rand(w.shape[1]) + 0.5, w.shape[1] // 2
    return Job(
        lambda: sprocket.prune(w, sparsity=0.5, per="row", column_scale=scale),
        lambda: w.scatter(1, (w.abs() * scale).topk(half, largest=False, sorted=False).indices, 0),
        lambda a, b: same_but_for_ties(w.abs() * scale, a != 0, b != 0, half),
    )


def packed_two_of_four(entries: int) -> Job:
    from torch.sparse._semi_structured_conversions import sparse_semi_structured_from_dense_cutlass

    # No group has a tie, which PyTorch's code below would not break.
    w = layer(entries, torch.float16)
    ranks = torch.rand(w.numel() // 4, 4).argsort().view(w.shape)
    w = (w.sign() * (1 + ranks + torch.rand_like(w) / 2)).half()

    def pytorch() -> Any:
        groups = w.view(-1, 4)
        scores = groups.abs()
        high, low = torch.maximum(scores[:, :2], scores[:, 2:]), torch.minimum(scores[:, :2], scores[:, 2:])
        second = torch.maximum(torch.minimum(high[:, :1], high[:, 1:]), torch.maximum(low[:, :1], low[:, 1:]))
        return sparse_semi_structured_from_dense_cutlass((groups * (scores >= second)).view(w.shape))

    return Job(
        lambda: sprocket.prune(w, n_of_m=(2, 4), format="2:4"), pytorch, lambda a, b: all(map(torch.equal, a, b))
    )


def layers_together(entries: int) -> Job:
    model = weights(48, *((2048, 4096) if entries > 10**7 else (8, entries // 384)), dtype=torch.bfloat16)
    layers = [part.clone() for part in model]
    kept = model.numel() // 2

    def pytorch() -> Any:
        """It keeps every tie."""
        cut = torch.cat([part.flatten() for part in layers]).abs_().topk(kept, sorted=False).values.min()
        return [part.masked_fill_(part.abs() < cut, 0) for part in layers]

    def agree(a: Any, b: Any) -> bool:
        ours, theirs = (torch.stack(parts).flatten() != 0 for parts in (a, b))
        return same_but_for_ties(model.abs().flatten(), ours, theirs, kept)

    def reset() -> None:
        layers[:] = [part.clone() for part in model]

    return Job(lambda: sprocket.prune_together(layers, sparsity=0.5, inplace=True), pytorch, agree, reset=reset)


def undirected(entries: int) -> Job:
    from torch_geometric.utils import to_undirected

    edges, values, size = triples(entries)
    # PyG would count a loop twice.
    edges[1] = torch.where(edges[0] == edges[1], (edges[1] + 1) % size, edges[1])
    return Job(
        lambda: sprocket.assemble(edges[0], edges[1], values, shape=(size, size), symmetric=True, format="coo"),
        lambda: to_undirected(edges, values, size),
        lambda a, b: torch.equal(a.indices(), b[0]) and torch.equal(a.values(), b[1]),
    )


def selection(axis: int, entries: int) -> Job:
    a = compressed(entries)
    size, offsets, indices, values = a.shape[0], a.crow_indices(), a.col_indices(), a.values()
    ids = torch.randperm(size)[: size // 10].sort().values
    keyword = ("rows", "columns")[axis]

    def rows() -> Any:
        starts = offsets[ids]
        lengths = offsets[ids + 1] - starts
        ends = lengths.cumsum(0)
        places = (starts - ends + lengths).repeat_interleave(lengths)
        places += torch.arange(len(places), device=ids.device)
        new_offsets = torch.nn.functional.pad(ends, (1, 0))
        return torch.sparse_csr_tensor(new_offsets, indices[places], values[places], (len(ids), size))

    def columns() -> Any:
        renamed = ids.new_full((size,), -1)
        renamed[ids] = torch.arange(len(ids), device=ids.device)
        new_indices = renamed[indices]
        places = (new_indices >= 0).nonzero()[:, 0]
        new_offsets = torch.searchsorted(places, offsets)
        return torch.sparse_csr_tensor(new_offsets, new_indices[places], values[places], (size, len(ids)))

    def on_cupy(cupy: Any) -> tuple[Call, Call]:
        x, chosen = cupy_csr(cupy, a), cupy.from_dlpack(ids.int())
        return lambda: x[:, chosen] if axis else x[chosen], lambda: sprocket.select(x, **{keyword: chosen})

    return Job(lambda: sprocket.select(a, **{keyword: ids}), columns if axis else rows, same_matrix, on_cupy)


JOBS: dict[str, Callable[[int], Job]] = {
    "Dense to CSR": dense_to_csr,
    "COO to coalesced CSR": coo_to_csr,
    "CSR to CSC": csr_to_csc,
    "Dense to dense by a threshold": threshold,
    "Global pruning, 50%": global_pruning,
    "Top 32 of each row": top_32,
    "Half of each row, scaled": scaled_half,
    "2:4, pruned and packed": packed_two_of_four,
    "48 layers together": layers_together,
    "Making a graph undirected": undirected,
    "Selecting 10% of the rows": functools.partial(selection, 0),
    "Selecting 10% of the columns": functools.partial(selection, 1),
}
