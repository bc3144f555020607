"""Finds the application folders: inside the installed package, or beside it in a checkout."""

import importlib
import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import ModuleType


def course_folder() -> Path:
    package = Path(__file__).resolve().parent
    return package / "course" if (package / "course" / "app.py").is_file() else package.parent


@cache
def import_ops() -> ModuleType:
    """The application's `ops`, without putting its neighbours on the caller's import path."""
    ours = course_folder() / "ops" / "__init__.py"
    found = importlib.util.find_spec("ops")
    if found and found.origin and Path(found.origin).resolve() == ours:
        return importlib.import_module("ops")
    # Another project's `ops` keeps its name.
    name = "kernelscope.ops" if found else "ops"
    spec = importlib.util.spec_from_file_location(name, ours)
    if spec is None or spec.loader is None:
        raise ImportError(f"{ours} is missing; install Kernelscope again.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def main() -> int:
    """The `kernelscope` command."""
    sys.path.insert(0, str(course_folder()))
    return int(importlib.import_module("cli").main())
