"""A short cut to hardwon's own modules: a call loads some eighty, and Python's own search for each is slow."""

import os
import sys

# `importlib.machinery` has the same two classes, but takes longer to load than they save on ten modules.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import SourceFileLoader
from collections.abc import Sequence


class _Finder:
    """Knows only of plain source files, and leaves any other layout to Python's own finders."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("hardwon."):
            return None
        stem = path[0] + os.sep + name.rpartition(".")[2]
        for file, folders in ((f"{stem}.py", None), (f"{stem}{os.sep}__init__.py", [stem])):
            if os.path.isfile(file):
                spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
                spec.has_location, spec.submodule_search_locations = True, folders
                return spec
        return None


def install() -> None:
    sys.meta_path.insert(0, _Finder())
