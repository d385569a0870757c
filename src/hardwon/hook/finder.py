"""A faster importer for hardwon's own modules: a call loads about a hundred, and Python's search for each is slow."""

import marshal
import os
import sys

# `importlib` has the same names, but takes longer to load than they save on ten modules.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader
from collections.abc import Sequence
from types import CodeType


class _Loader(SourceFileLoader):
    def __init__(self, name: str, folder: str, stem: str) -> None:
        """Raises OSError if there is no such source file."""
        super().__init__(name, f"{folder}{os.sep}{stem}.py")
        self._source = os.stat(self.path)
        self.cached = f"{folder}{os.sep}__pycache__{os.sep}{stem}.{sys.implementation.cache_tag}.pyc"

    def get_code(self, fullname: str) -> CodeType | None:
        """Load the cached bytecode if its header (PEP 552) shows that it is current. Otherwise leave it to Python."""
        try:
            with open(self.cached, "rb", buffering=0) as file:
                saved = file.read()
        except OSError:
            saved = b""
        stamp = int(self._source.st_mtime) & 0xFFFFFFFF | self._source.st_size << 32
        if saved[:16] != MAGIC_NUMBER + bytes(4) + stamp.to_bytes(8, "little"):
            return super().get_code(fullname)
        code: CodeType = marshal.loads(saved[16:])
        return code


class _Finder:
    """Knows only of plain source files, and leaves any other layout to Python's own finders."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("hardwon."):
            return None
        last = name.rpartition(".")[2]
        for folder, stem in ((path[0], last), (path[0] + os.sep + last, "__init__")):
            try:
                loader = _Loader(name, folder, stem)
            except OSError:
                continue
            spec = ModuleSpec(name, loader, origin=loader.path)
            spec.has_location, spec.cached = True, loader.cached
            spec.submodule_search_locations = [folder] if stem == "__init__" else None
            return spec
        return None


def install() -> None:
    sys.meta_path.insert(0, _Finder())
