"""Sends the conversion methods of SciPy, CuPy and PyTorch to Sprocket, as each library is imported."""

import importlib
import importlib.abc
import importlib.machinery
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from .. import _arguments as arguments
from . import patching

# The module whose import brings the classes, and the file here that patches them.
LIBRARIES = {"scipy.sparse": "scipy", "cupyx.scipy.sparse": "cupy", "torch": "torch"}


def accelerate(*, min_entries: int | None = None) -> None:
    """Makes the conversion methods of SciPy, CuPy and PyTorch use Sprocket, for the rest of the process.

    Their results stay the same. What Sprocket cannot serve, or would serve more slowly, goes to the original method.
    With SPROCKET_LOG=1 in the environment, each call says which it was. Libraries may be imported before or after.

    Args:
        min_entries: Serves every matrix of so many entries, whatever that costs, and no smaller one. The default is
            SPROCKET_MIN_ENTRIES in the environment, or else a choice for each method.
    """
    if min_entries is not None:
        patching.settings.min_entries = arguments.integer(min_entries, "min_entries")
    elif setting := os.environ.get("SPROCKET_MIN_ENTRIES"):
        if not setting.isdecimal():
            raise ValueError(f"SPROCKET_MIN_ENTRIES must be a number of entries, not {setting!r}")
        patching.settings.min_entries = int(setting)
    patching.settings.logs = os.environ.get("SPROCKET_LOG") == "1"

    if not any(isinstance(finder, _Watcher) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Watcher())
        for name in LIBRARIES.keys() & sys.modules.keys():
            _patch(name)


def _patch(name: str) -> None:
    importlib.import_module(f"{__name__}.{LIBRARIES[name]}").install()


class _Watcher(importlib.abc.MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in LIBRARIES or target is not None:
            return None
        specs = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        if spec is not None and spec.loader is not None:
            spec.loader = _PatchingLoader(spec.loader)
        return spec


class _PatchingLoader(importlib.abc.Loader):
    def __init__(self, loader: importlib.abc.Loader) -> None:
        self.loader = loader

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType | None:
        return self.loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        _patch(module.__name__)
