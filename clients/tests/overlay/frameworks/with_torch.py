"""An ordinary PyTorch script. Prints a digest of each result."""

import hashlib

import torch


def show(name: str, result: torch.Tensor) -> None:
    print(name, hashlib.sha256(result.cpu().numpy().tobytes()).hexdigest())


# Small integers, whose sums are exact in any order.
torch.manual_seed(1)
a = (torch.randint(1, 9, (1500, 1000)) * (torch.rand(1500, 1000) < 0.02)).float().cuda()
b = torch.randint(-8, 9, (1000, 64)).float().cuda()
coo = a.to_sparse()

show("sparse @ dense", torch.sparse.mm(coo, b))
show("sparse @ sparse", torch.sparse.mm(coo, coo.t().coalesce()).to_dense())
show("csr @ dense", a.to_sparse_csr() @ b)
