"""Tells whether plugins have left anything behind in this process, such as a cache or a counter.

It notes every object that the project's modules can reach, and what each refers to. The garbage collector lists
those references quickly enough to compare them after every call.
"""

from __future__ import annotations

import array
import contextlib
import gc
import io
import operator
import os
import random
import sys
import types
from collections.abc import Iterator
from typing import Any

CONSTANTS = (str, bytes, int, float, types.CodeType, types.ModuleType)
# These change without referring to anything new.
OPAQUE = (Iterator, bytearray, array.array, random.Random)
# Their objects serve the whole process, and hold nothing of a plugin's.
MACHINERY = {"ansible", "jinja2", "logging", "typing", "_abc", "_frozen_importlib", "_frozen_importlib_external"}
NOT_THE_PROJECTS = (os.path.dirname(os.__file__), os.path.dirname(__file__))


def _project_modules() -> dict[str, Any]:
    def is_projects(path: str) -> bool:
        return "/ansible_collections/" in path or not ("-packages/" in path or path.startswith(NOT_THE_PROJECTS))

    paths = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return {name: sys.modules[name] for name, path in paths.items() if isinstance(path, str) and is_projects(path)}


def _environment() -> Any:
    """The dict behind `os.environ`, which compares far more quickly."""
    return vars(os.environ)["_data"]


class Snapshot:
    def __init__(self, plugins: list[Any]) -> None:
        self.modules, self.module_count = _project_modules(), len(sys.modules)
        self.directory, self.environment = os.getcwd(), _environment().copy()
        own = [vars(module) for module in self.modules.values()]
        seen = {id(getattr(module, "__dict__", None)) for module in list(sys.modules.values())} - set(map(id, own))
        seen |= {id(names.setdefault("__warningregistry__", {})) for names in own}
        # Ansible keeps a collection's thousands of redirects in its package.
        seen |= {id(names.get("_collection_meta")) for names in own}
        seen |= {id(sys.stdin), id(sys.stdout), id(sys.stderr)}
        self.holders: list[Any] = []
        self.is_blind = False
        waiting = [*own, *plugins]
        while waiting:
            each = waiting.pop()
            if id(each) not in seen and self._may_hold_state(each):
                seen.add(id(each))
                self.is_blind |= issubclass(type(each), OPAQUE)
                # Python makes an object's dict when it is first asked for, which would look like a change.
                with contextlib.suppress(AttributeError):
                    object.__getattribute__(each, "__dict__")
                self.holders.append(each)
                waiting += gc.get_referents(each)
        self.held = gc.get_referents(*self.holders)

    def _may_hold_state(self, each: Any) -> bool:
        kind = type(each)
        if issubclass(kind, type):
            return each.__module__ in self.modules
        if issubclass(kind, io.IOBase):
            return not each.closed
        is_machinery = str(kind.__module__).partition(".")[0] in MACHINERY and kind.__module__ not in self.modules
        return not (is_machinery or issubclass(kind, CONSTANTS))

    def is_outdated(self) -> bool:
        if len(sys.modules) != self.module_count:
            if _project_modules().keys() != self.modules.keys():
                return True
            self.module_count = len(sys.modules)
        held = gc.get_referents(*self.holders)
        is_same = len(held) == len(self.held) and all(map(operator.is_, held, self.held))
        return self.is_blind or not is_same or os.getcwd() != self.directory or _environment() != self.environment


_snapshot: Snapshot | None = None
_is_used = False
_of_scenario: dict[str, str] = {}


def is_used() -> bool:
    """Whether another host or task could tell that this process has run a plugin."""
    global _is_used
    _is_used = _is_used or (_snapshot is not None and _snapshot.is_outdated())
    return _is_used


@contextlib.contextmanager
def loading(plugins: dict[Any, Any]) -> Iterator[None]:
    """What a file does as it is imported is no trace of a call. `plugins` has all that are loaded."""
    global _snapshot
    is_used()
    try:
        yield
    finally:
        _snapshot = Snapshot([getattr(plugin, "j2_function", plugin) for plugin in plugins.values()])


def enter_scenario(environment: dict[str, str]) -> None:
    """Puts these variables in place of those that the last call brought. No plugin has left them."""
    global _of_scenario
    if environment != _of_scenario:
        for name in _of_scenario:
            os.environ.pop(name, None)
        os.environ.update(environment)
        _of_scenario = environment
        if _snapshot:
            _snapshot.environment = _environment().copy()


def forget_use() -> None:
    """For a new fork. Its parent has only loaded plugins."""
    global _is_used
    _is_used = False
