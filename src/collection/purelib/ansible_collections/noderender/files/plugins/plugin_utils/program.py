"""Runs noderender, and answers its questions about variables. Each message is one line of JSON."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import site
import subprocess
import sysconfig
from collections.abc import Callable
from typing import Any

COLLECTION = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


class Failure(Exception):
    """Nothing has been written."""


def find() -> str:
    """A wheel puts the program and the collection side by side, where PATH may not lead."""
    installed = {sysconfig.get_path("purelib"): sysconfig.get_path("scripts")}
    installed[site.getusersitepackages()] = os.path.join(site.getuserbase(), "bin")
    beside = [scripts for library, scripts in installed.items() if COLLECTION.startswith(library + os.sep)]
    found = shutil.which("noderender", path=os.pathsep.join([*beside, *os.get_exec_path()]))
    if not found:
        raise Failure("The program noderender is not on the controller's PATH.")
    return found


def evaluate(request: dict[str, Any], answer: Callable[..., Any]) -> dict[str, Any]:
    """The plan for the host: its tasks with their steps, and the contents of the files."""
    with open(os.path.join(COLLECTION, "MANIFEST.json"), encoding="utf-8") as manifest:
        version = json.load(manifest)["collection_info"]["version"]
    program, pipe = find(), subprocess.PIPE
    command = [program, "in-place", version]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) as child:
        assert child.stdin and child.stdout
        reply = request
        while True:
            with contextlib.suppress(BrokenPipeError):
                child.stdin.write(json.dumps(reply).encode("ascii") + b"\n")
                child.stdin.flush()
            line = child.stdout.readline()
            message = json.loads(line) if line.startswith(b"{") else {}
            if "plan" in message:
                return dict(message["plan"])
            if "ask" not in message:
                break
            reply = answer(**message)
        with contextlib.suppress(BrokenPipeError):
            child.stdin.close()
        said = (line + child.stdout.read()).decode(errors="replace").strip()
    printed = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
    its_own = printed.strip().rpartition(" ")[2]
    if its_own != version:
        raise Failure(
            f"The collection noderender.files has version {version}, and {program} has version {its_own}."
            " Install the same of both; `noderender collection DIR` writes the program's own collection."
        )
    raise Failure(said or f"{program} ended with status {child.returncode}.")
