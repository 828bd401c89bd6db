"""A graph program in plain PyTorch: from an edge list to PageRank. It knows nothing of Sprocket.

Run it with `python graph.py`, and then with `python -m sprocket graph.py`.
"""

import argparse
import hashlib
import time
import warnings
from typing import Any

import torch


def build(edges: Any, nodes: int) -> tuple[Any, Any]:
    """The adjacency matrix by sources, and by targets."""
    weights = torch.ones(edges.shape[1], device=edges.device)
    adjacency = torch.sparse_coo_tensor(edges, weights, (nodes, nodes)).coalesce().to_sparse_csr()
    return adjacency, adjacency.to_sparse_csc().t()


def page_rank(outgoing: Any, incoming: Any) -> Any:
    rank = torch.ones(outgoing.shape[0], device=outgoing.device)
    degree = (outgoing @ rank).clamp(min=1)
    for _ in range(10):
        rank = 0.15 + 0.85 * (incoming @ (rank / degree))
    return rank


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=5_000_000)
    count = parser.parse_args().edges
    warnings.simplefilter("ignore", UserWarning)
    torch.manual_seed(0)
    nodes = count // 16
    edges = (torch.rand(2, count) ** 2 * nodes).long().to("cuda" if torch.cuda.is_available() else "cpu")

    for _ in range(2):  # the first round loads the kernels
        start = time.perf_counter()
        outgoing, incoming = build(edges, nodes)
        best = page_rank(outgoing, incoming).topk(3).indices.tolist()
        seconds = time.perf_counter() - start

    digest = hashlib.sha256()
    for matrix in (outgoing, incoming):
        for array in (matrix.crow_indices(), matrix.col_indices(), matrix.values()):
            digest.update(array.cpu().numpy().tobytes())
    print(f"Result: best nodes {best}, matrices {digest.hexdigest()[:16]}")
    print(f"Time: {1e3 * seconds:.1f} ms on {edges.device}")


if __name__ == "__main__":
    main()
