"""What each rank runs for test_ranks.py: across_ranks.py mpi|gloo|nccl [DEVICE]. Every rank draws the whole input."""

import gc
import os
import sys
import weakref

import numpy as np
import pytest
import scipy.sparse
import torch

import sprocket

transport, device = (*sys.argv[1:], "cpu")[:2]
if transport == "mpi":
    from mpi4py import MPI

    group = MPI.COMM_WORLD
    rank, size = group.rank, group.size
else:
    rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    torch.distributed.init_process_group(transport, f"file://{os.environ['MEETING']}", rank=rank, world_size=size)
    # A gloo thread that frees a tensor while Python exits aborts the process. Those threads end only with their
    # group, and FSDP never lets go of WORLD.
    group = torch.distributed.new_group()


def own_range(random, count):
    """Often empty."""
    cuts = [0, *sorted(random.choice([0, count, *random.integers(0, count + 1, 3)], size - 1)), count]
    return slice(int(cuts[rank]), int(cuts[rank + 1]))


def tensor(array):
    return torch.tensor(array, device=device)


def assert_equal(ours, expected):
    assert ours.shape == expected.shape
    found = ours.crow_indices(), ours.col_indices(), ours.values()
    for own, other in zip(found, (expected.indptr, expected.indices, expected.data), strict=True):
        np.testing.assert_array_equal(own.cpu().numpy(), other)


def check_assembly_and_transposition(random):
    shape, count = random.choice([1, 7, 300], 2).tolist(), random.choice([0, 5, 4000])
    rows, columns = (random.integers(0, length, count) for length in shape)
    values, later = random.standard_normal((2, count), np.float32)
    own, kept = own_range(random, count), own_range(random, shape[0])
    given = [tensor(array[own]) for array in (rows, columns, values)]
    a, refresh = sprocket.assemble(
        *given, shape=shape, group=group, own_rows=kept.stop - kept.start, return_refresh=True
    )
    assert_equal(a, sprocket.assemble(rows, columns, values, shape=shape)[kept])
    once = sprocket.assemble(*given, shape=shape, group=group, own_rows=kept.stop - kept.start)
    assert_equal(once, sprocket.assemble(rows, columns, values, shape=shape)[kept])
    whole = sprocket.assemble(rows, columns, later, shape=shape)
    assert_equal(refresh(tensor(later[own])), whole[kept])
    share = np.array_split(np.arange(shape[1]), size)[rank]
    assert_equal(sprocket.convert(a, transpose=True, group=group), scipy.sparse.csr_array(whole.T)[share])


def check_a_band_whose_entries_mostly_stay(random):
    order, offsets = 50 * size, [-3, 0, 1]
    whole = scipy.sparse.diags([random.random(order - abs(k)) for k in offsets], offsets, format="csr")
    own = whole[50 * rank : 50 * (rank + 1)].tocoo()
    given = [tensor(array) for array in (own.row + 50 * rank, own.col, own.data)]
    a = sprocket.assemble(*given, shape=whole.shape, group=group)
    assert_equal(a, own.tocsr())
    assert_equal(sprocket.convert(a, transpose=True, group=group), whole.T.tocsr()[50 * rank : 50 * (rank + 1)])


def check_ranking(random):
    dtypes = random.choice(["float16", "float32", "float64"], 6)
    layers = [random.integers(-9, 10, (random.integers(1, 30), 8)).astype(dtype) for dtype in dtypes]
    own, sparsity = own_range(random, len(layers)), random.random()
    pruned = sprocket.prune_together(map(tensor, layers[own]), sparsity=sparsity, group=group)
    for ours, expected in zip(pruned, sprocket.prune_together(layers, sparsity=sparsity)[own], strict=True):
        np.testing.assert_array_equal(ours.cpu().numpy(), expected)


def check_failures(culprit):
    is_culprit, named = rank == culprit, f"on rank {culprit}: "
    ones = tensor([1.0, 1.0])
    with pytest.raises(ValueError, match=named + "rows at position 1 is 9"):
        sprocket.assemble(tensor([0, 9 if is_culprit else 1]), tensor([0, 1]), ones, shape=(2, 2), group=group)
    with pytest.raises(ValueError, match=named + "tensors.0. must be an array"):
        sprocket.prune_together(["text" if is_culprit else ones], sparsity=0.5, group=group)
    a, refresh = sprocket.assemble(tensor([0, 1]), tensor([0, 1]), ones, shape=(2, 2), group=group, return_refresh=True)
    with pytest.raises(ValueError, match=named + "values must have the shape"):
        refresh(ones[:1] if is_culprit else ones)
    with pytest.raises(ValueError, match=named + "with group, a must be CSR"):
        sprocket.convert(a.to_sparse_coo() if is_culprit else a, "csr", transpose=True, group=group)
    if size > 1:
        with pytest.raises(ValueError, match="sparsity differs"):
            sprocket.prune_together([ones], sparsity=0.25 if is_culprit else 0.5, group=group)
    assert refresh(2 * ones).values().tolist() == [2.0 * size] * a.shape[0]


def check_fsdp():
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import fully_shard

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(16, 7), torch.nn.Linear(7, 2))
    expected = sprocket.prune_together([layer.weight.detach() for layer in model], sparsity=0.6)
    fully_shard(model, mesh=init_device_mesh(device, (size,)))
    weights = [layer.weight for layer in model]
    copies = sprocket.prune_together(weights, sparsity=0.6, group=group)
    sprocket.prune_together(weights, sparsity=0.6, inplace=True, group=group)
    for found, whole in zip(copies + weights, expected * 2, strict=True):
        share = -(-len(whole) // size)
        assert found.shape == whole.shape
        assert torch.equal(found.to_local().cpu(), whole[rank * share : (rank + 1) * share])


for seed in range(20):
    check_assembly_and_transposition(np.random.default_rng(seed))
    check_a_band_whose_entries_mostly_stay(np.random.default_rng(seed))
    check_ranking(np.random.default_rng(seed))
for culprit in range(size):
    check_failures(culprit)
if transport != "mpi":
    check_fsdp()
    torch.distributed.destroy_process_group()
    held = weakref.ref(group)
    del group
    gc.collect()
    assert held() is None
print("passed")
