"""Shows plugins the work tree as it was at a git revision, as noderender itself sees it in `diff --git`."""

from __future__ import annotations

import _io
import builtins
import functools
import io
import os
import posix
from collections.abc import Callable
from typing import Any

MOST_LINKS = 64
_read_link = os.readlink


def enter(work_tree: str, copy: str) -> None:
    """In `copy`, a link to its own place in the work tree stands for what is there."""

    @functools.cache
    def walk(path: str, follow: bool, links: int = 0) -> tuple[str, str]:
        """The path through no link, and where that is on disk."""
        parent, name = os.path.split(path.rstrip("/"))
        if not name:
            return "/", "/"
        above, above_on_disk = walk(parent, True, links)
        if name in (".", ".."):
            return walk(os.path.dirname(above) if name == ".." else above, True, links)
        real = os.path.join(above, name)
        on_disk = copy if real == work_tree else os.path.join(above_on_disk, name)
        target = _target(on_disk)
        if target == real:
            on_disk, target = real, _target(real)
        if target and follow and links < MOST_LINKS and not real.startswith("/proc/"):
            return walk(os.path.join(above, target), True, links + 1)
        return real, on_disk

    def redirected(function: Callable[..., Any], follows: bool) -> Callable[..., Any]:
        def call(path: Any = ".", *args: Any, **options: Any) -> Any:
            if isinstance(path, (str, bytes, os.PathLike)) and path and options.get("dir_fd") is None:
                given = os.path.join(os.getcwd(), os.fsdecode(path))
                real, on_disk = walk(given, follows and options.get("follow_symlinks", True))
                if on_disk != real or real != os.path.normpath(given):
                    path = os.fsencode(on_disk) if isinstance(path, bytes) else on_disk
            return function(path, *args, **options)

        return call

    # Python's importer uses `posix` and `_io`.
    for name in ("stat", "lstat", "readlink", "access", "listdir", "scandir", "open"):
        function = redirected(getattr(os, name), follows=name not in ("lstat", "readlink"))
        setattr(os, name, function)
        setattr(posix, name, function)
    for module, name in ((builtins, "open"), (io, "open"), (_io, "open_code")):
        setattr(module, name, redirected(getattr(module, name), follows=True))


def _target(path: str) -> str | None:
    try:
        return _read_link(path)
    except OSError:
        return None
