"""What every part of a deploy uses."""

from __future__ import unicode_literals

import base64
import errno
import hashlib
import json
import os
import subprocess
import zlib

MYPY = False
if MYPY:
    from collections.abc import Callable
    from typing import Any, BinaryIO

    Json = dict[str, Any]


class Refusal(Exception):
    """The deploy cannot go on, for a reason that is safe to print."""

    def __init__(self, reason):
        # type: (str) -> None
        Exception.__init__(self)
        self.reason = reason


def reason_for(error):
    # type: (Refusal | EnvironmentError) -> str
    if isinstance(error, Refusal):
        return error.reason
    name = error.filename or b""
    return "%s: %s" % ((shown(name) if isinstance(name, bytes) else name) or "Cannot write", error.strerror)


def opened(parcel):
    # type: (str) -> tuple[Json, dict[str, bytes]]
    """The job that the controller sent, and the contents of files by their digests."""
    sent = json.loads(zlib.decompress(base64.b64decode(parcel)).decode("utf-8"))
    return sent["job"], dict((digest, unpacked(text)) for digest, text in sent["contents"].items())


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


def open_private(place, flags):
    # type: (bytes, int) -> BinaryIO
    return os.fdopen(os.open(place, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | flags, 0o600), "wb")


def make_directory(place, mode, mode_above=0o700):
    # type: (bytes, int, int) -> None
    if not os.path.isdir(place):
        make_directory(os.path.dirname(place), mode_above, mode_above)
        try:
            os.mkdir(place, mode)
        except OSError as error:
            if error.errno != errno.EEXIST:
                raise


def run(words, environment=None, prepare=None):
    # type: (list[bytes], dict[str, str] | None, Callable[[], None] | None) -> tuple[int, str]
    """The exit status and output of a program."""
    try:
        with open(os.devnull) as nothing:
            child = subprocess.Popen(
                words,
                stdin=nothing,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                close_fds=True,
                env=environment,
                preexec_fn=prepare,
            )
    except OSError as error:
        return 127, "cannot run %s: %s" % (shown(words[0]), error.strerror)
    output = child.communicate()[0]
    return child.returncode, shown(output).strip()
