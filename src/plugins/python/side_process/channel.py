"""The conversation with noderender: one line of JSON for each message, after a letter that says what it is.

noderender sends a call (C). While it runs, the plugin may send questions (Q), each of which gets an answer (A).
To find that answer noderender may have to send another call first, so calls nest. A call ends with its outcome (O),
or with U in place of that letter if a plugin has left something behind. A filter or a test that has used nothing but
its arguments ends with P, or with R if it also drew a random number, or with V if it also read files or values.
Directories of plugins (D) get no reply.

The first process only looks for plugins. It is also asked to fork (F), with a socket for the child that will run
them, and to kill such a child (K).
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import json
import os
import random
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Mapping
from typing import Any

from . import state, values

Handler = Callable[..., Any]
NETWORK_EVENTS = {"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"}
WRITING = os.O_WRONLY | os.O_RDWR
IMPURE_EVENTS = ("open", "os.", "socket.", "subprocess.", "ctypes.", "sqlite3.")

_socket: socket.socket
_stream: io.BufferedRWPair
_add_directories: Callable[[list[str]], None]
_is_fork = False
_handlers: Mapping[str, Handler] = {}
_open_calls: list[Call] = []
# The plugins that have failed on the network. Each further try would wait for the same timeout.
_offline: set[str] = set()


class Abort(BaseException):
    """Ends a call. A plugin's `except Exception` does not catch it, and catching it changes nothing."""


class Call:
    """One call of a plugin, and what the plugin has done so far."""

    def __init__(self) -> None:
        self.plugin = ""
        self.has_host = False
        # Before ansible-core 2.19, plugins got undefined arguments and could have any text templated.
        self.trusts_everything = False
        self.decoder = values.Decoder(self)
        self.aborted: tuple[str, Any] | None = None
        self.read: list[str] = []
        self.written: set[str] = set()
        self.used_network = False
        self.used_chance = False
        self.is_pure = True
        self.has_effects = False

    def ask(self, *question: Any) -> Any:
        """noderender's answer, which may be a marker."""
        self.is_pure = False
        if self.aborted:
            raise Abort
        if not _open_calls or _open_calls[-1] is not self:
            raise RuntimeError("variables were kept from an earlier call, and may be another host's")
        _send(b"Q", _dump(question, self))
        while True:
            letter, message = _receive()
            if letter == b"A":
                return self.decoder.decode(message)
            _run(message)

    def ask_value(self, *question: Any) -> Any:
        return values.usable(self.ask(*question))

    def abort(self, outcome: str, detail: Any = None) -> Abort:
        self.aborted = self.aborted or (outcome, detail)
        return Abort()


def current() -> Call:
    return _open_calls[-1]


def connect() -> None:
    """Takes the socket off standard input, where a plugin or its child could read from it."""
    _talk_over(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


def _talk_over(descriptor: int) -> None:
    global _socket, _stream
    os.set_inheritable(descriptor, False)
    _socket = socket.socket(fileno=descriptor)
    _stream = _socket.makefile("rwb")


def serve(handlers: Mapping[str, Handler], add_directories: Callable[[list[str]], None]) -> None:
    global _handlers, _add_directories
    _handlers, _add_directories = handlers, add_directories
    sys.addaudithook(_watch)
    os.urandom = random._urandom = _random_bytes  # type: ignore[attr-defined]
    _send(b"", b"")
    while True:
        letter, message = _receive()
        if letter == b"F":
            _fork()
        elif letter == b"K":
            os.kill(int(message), signal.SIGKILL)
            _send(b"", b"%d" % os.waitpid(int(message), 0)[1])
        else:
            _run(message)


def _fork() -> None:
    global _is_fork
    # A buffered read would lose the socket, so it comes only once we say that we are ready.
    _send(b"", b"")
    [descriptor] = socket.recv_fds(_socket, 1, 1)[1]
    # The collector would otherwise touch, and so copy, every page in the child.
    gc.freeze()
    child = os.fork()
    if child:
        os.close(descriptor)
        _send(b"", b"%d" % child)
    else:
        _is_fork = True
        _stream.close()
        _socket.close()
        _talk_over(descriptor)
        state.forget_use()


def _receive() -> tuple[bytes, bytes]:
    while (line := _stream.readline()).startswith(b"D"):
        _add_directories(json.loads(line[1:]))
    if not line:
        # noderender has ended. A plugin's threads must not keep this process alive.
        if not _is_fork:
            atexit._run_exitfuncs()
        os._exit(0)
    return line[:1], line[1:]


def _send(letter: bytes, message: bytes) -> None:
    _stream.write(letter + message + b"\n")
    _stream.flush()


def _dump(message: Any, call: Call) -> bytes:
    try:
        return json.dumps(values.encode(message, call), ensure_ascii=False, separators=(",", ":")).encode()
    except UnicodeEncodeError:
        raise call.abort("unsupported", "text that is not UTF-8") from None


def _run(message: bytes) -> None:
    call, printed = Call(), io.StringIO()
    (kind, call.plugin, call.has_host, call.trusts_everything, *arguments), environment = call.decoder.decode(message)
    state.enter_scenario(environment)
    _open_calls.append(call)
    chance = random.getstate()
    try:
        with contextlib.redirect_stdout(printed):
            outcome = _dump(["value", _handlers[kind](call, *arguments)], call)
    except BaseException as error:
        call.aborted = call.aborted or _outcome_of(error, call)
    if call.aborted:
        outcome = _dump(call.aborted, call)
    traces = _dump([_clean(printed.getvalue()), [_clean(path) for path in dict.fromkeys(call.read)]], call)
    _open_calls.pop()
    letter = b"U" if _is_fork and state.is_used() else b"O"
    if letter == b"O" and kind in ("filter", "test") and not call.has_effects:
        used_chance = call.used_chance or random.getstate() != chance
        letter = b"V" if not call.is_pure else b"R" if used_chance else b"P"
    _send(letter, b"[" + outcome + b"," + traces + b"]")


def _outcome_of(error: BaseException, call: Call) -> tuple[str, Any]:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, values.MarkerUsed) and cause.marker.call is call:
            return "value", cause.marker
        cause = cause.__cause__ or cause.__context__
    ours = os.path.dirname(__file__)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    in_project = [
        frame for frame in frames if "site-packages" not in frame.filename and "/lib/python" not in frame.filename
    ]
    place = [[frame.filename, frame.lineno] for frame in (in_project or frames)[-1:]]
    if isinstance(error, SystemExit):
        return "exited", [_clean(repr(error.code)), place]
    text = _clean(str(error) if type(error).__name__.startswith("Ansible") else f"{type(error).__name__}: {error}")
    if call.used_network:
        _offline.add(call.plugin)
        return "offline", text
    return "raised", [text, place]


def _clean(text: str) -> str:
    return text.encode(errors="replace").decode()


def _random_bytes(size: int, /, draw: Callable[[int], bytes] = os.urandom) -> bytes:
    for call in _open_calls:
        call.used_chance = True
    return draw(size)


def _watch(event: str, arguments: tuple[Any, ...]) -> None:
    """Notes the files that a plugin opens, and whether it turns to the network."""
    if not _open_calls:
        return
    call = _open_calls[-1]
    # What the first call imports says nothing of the plugin.
    if event.startswith(IMPURE_EVENTS) and not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
        call.is_pure = False
        only_reads = event in ("os.listdir", "os.scandir") or event == "open" and not arguments[2] & WRITING
        call.has_effects |= not only_reads
    if event == "open" and isinstance(arguments[0], (str, bytes, os.PathLike)):
        path = os.path.abspath(os.fsdecode(arguments[0]))
        if arguments[2] & WRITING:
            call.written.add(path)
        elif not path.endswith((".py", ".pyc")) and path not in call.written:
            call.read.append(path)
    elif event in NETWORK_EVENTS:
        call.used_network = True
        if call.plugin in _offline:
            raise call.abort("offline")
