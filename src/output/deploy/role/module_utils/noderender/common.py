"""What every part of a deploy uses."""

from __future__ import unicode_literals

import hashlib

MYPY = False
if MYPY:
    from typing import Any

    Json = dict[str, Any]


class Refusal(Exception):
    """The deploy cannot go on, for a reason that is safe to print."""

    def __init__(self, reason):
        # type: (str) -> None
        Exception.__init__(self)
        self.reason = reason


def digest_of(data):
    # type: (bytes) -> str
    return "sha256:" + hashlib.sha256(data).hexdigest()


def shown(data):
    # type: (bytes) -> str
    return data.decode("utf-8", "replace")


def packed(data):
    # type: (bytes) -> str
    """Any bytes as a string for JSON."""
    return data.decode("latin-1")


def unpacked(text):
    # type: (str) -> bytes
    return text.encode("latin-1")


def is_within(path, directory):
    # type: (bytes, bytes) -> bool
    return path == directory or path.startswith(directory.rstrip(b"/") + b"/")


def read(path):
    # type: (bytes) -> bytes
    with open(path, "rb") as stream:
        return stream.read()
