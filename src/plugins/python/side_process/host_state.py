"""Gives each host its own copy of what a plugin keeps in its module and classes.

Ansible forks for each host, so plugins are written as if a cache or a counter there served one host alone.
"""

from __future__ import annotations

import contextlib
import copy
import inspect
import os
import sys
from collections.abc import Iterator
from typing import Any

DATA_TYPES = (dict, list, set, str, int, float, tuple, type(None))

# The data that a module and its classes hold, by owner and name.
Snapshot = dict[tuple[Any, str], Any]


class ModuleState:
    def __init__(self, module: Any) -> None:
        own = [it for it in vars(module).values() if inspect.isclass(it) and it.__module__ == module.__name__]
        self.owners = [module, *own]
        self.caches = [it for it in vars(module).values() if callable(getattr(type(it), "cache_clear", None))]
        self.as_loaded = self.take()
        self.by_host: dict[str, Snapshot] = {}
        self.host: str | None = None
        self.open_calls = 0

    def take(self) -> Snapshot:
        return {
            (owner, name): value
            for owner in self.owners
            for name, value in vars(owner).items()
            if isinstance(value, DATA_TYPES) and not name.startswith("__") and not hasattr(owner, "__members__")
        }

    def switch_to(self, host: str) -> None:
        if host == self.host:
            return
        if self.host is not None:
            self.by_host[self.host] = self.take()
        for owner, name in self.take().keys() - self.as_loaded.keys():
            delattr(owner, name)
        snapshot = self.by_host.get(host) or {key: _copied(value) for key, value in self.as_loaded.items()}
        for (owner, name), value in snapshot.items():
            if vars(owner).get(name) is not value:
                setattr(owner, name, value)
        for cache in self.caches:
            cache.cache_clear()
        self.host = host


def _copied(value: Any) -> Any:
    """Only containers are copied. The objects in them may be sentinels that are compared by identity."""
    if not isinstance(value, (dict, list, set)):
        return value
    clone = copy.copy(value)
    if isinstance(clone, dict):
        clone.update({key: _copied(item) for key, item in clone.items()})
    elif isinstance(clone, list):
        clone[:] = map(_copied, clone)
    return clone


def _is_outside_python(module: Any) -> bool:
    """A filter may be a function of the standard library, whose state is not the plugin's."""
    path = getattr(module, "__file__", None) or ""
    return path.endswith(".py") and ("-packages/" in path or not path.startswith(os.path.dirname(os.__file__)))


_states: dict[str, ModuleState] = {}


@contextlib.contextmanager
def of_host(plugin: Any, host: str) -> Iterator[None]:
    """`plugin` is a function or a class. Afterwards the host of an enclosing call has its state back."""
    name = getattr(plugin, "__module__", None) or ""
    module = sys.modules.get(name)
    if not _is_outside_python(module):
        yield
        return
    state = _states.get(name) or _states.setdefault(name, ModuleState(module))
    outer = state.host
    state.switch_to(host)
    state.open_calls += 1
    try:
        yield
    finally:
        state.open_calls -= 1
        if state.open_calls and outer is not None:
            state.switch_to(outer)
