#!/usr/bin/env python3
"""Record what real Ansible does with each new or changed conformance case.

With ansible-core 2.19, the cases of cases/TOPIC.yml get their results in cases/TOPIC.json.
With any other release, what differs from those goes to releases/X.Y.json.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml

Case = dict[str, Any]
Outcome = dict[str, Any]

HERE = Path(__file__).parent
REFERENCE = "2.19"
DIFFERS_EACH_RUN = re.compile(r"__omit_place_holder__|object at 0x|/case\w+/case/")
PLUGINS = "action.copy action.template filter.core filter.mathstuff lookup strategy test.core".split()
CONTROLLER_IMPORTS = ["ansible.cli.playbook", "ansible.cli.inventory", *(f"ansible.plugins.{name}" for name in PLUGINS)]
HOST_IMPORTS = ["ansible.module_utils.basic", "base64", "runpy", "zipfile"]
DEFAULT_HOSTS = ["master1", "node1", "node2"]
ENVIRONMENT = {
    "ANSIBLE_GATHERING": "explicit",
    "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "1",
    "ANSIBLE_NOCOLOR": "1",
    "ANSIBLE_PIPELINING": "1",
    "LC_ALL": "C.UTF-8",
    "PYTHONWARNINGS": "ignore",
    "TZ": "UTC",
}


class AnsibleFailed(Exception):
    """Holds the first line in which Ansible said why."""


def lay_out(case: Case, folder: Path) -> None:
    files: dict[str, str] = {}
    if case.get("kind") != "inventory":
        files["inventory.yml"] = (HERE / "defaults/inventory.yml").read_text()
    if "template" in case:
        files["site.yml"] = (HERE / "defaults/site.yml").read_text()
        files["templates/case.j2"] = case["template"]
    if "vars" in case:
        files["group_vars/all.yml"] = case["vars"]
    for name, text in (files | case.get("files", {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    for name, target in case.get("links", {}).items():
        (folder / name).symlink_to(target)


class Ansible:
    """One installation. It runs one case at a time, always in `folder`, which Ansible's settings name."""

    def __init__(self, bin_dir: Path, scratch: Path, servers: ExitStack) -> None:
        self.bin_dir, self.folder, self.servers = bin_dir, scratch / "case", servers
        self.python = str(bin_dir / "python")
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "ANSIBLE_LOCAL_TEMP": str(scratch / "tmp"),
            **ENVIRONMENT,
        }
        question = "from ansible.release import __version__; print(__version__)"
        self.release = ".".join(subprocess.check_output([self.python, "-c", question], text=True).split(".")[:2])
        self.folder.mkdir()
        self.warm_controller = self.warm(scratch / "controller", CONTROLLER_IMPORTS)
        self.warm_host = self.warm(scratch / "host", HOST_IMPORTS)

    def warm(self, program: Path, imports: list[str]) -> str:
        """A program that stands in for a Python which has made these imports."""
        script, address = HERE / "warm.py", program.with_suffix(".socket")
        command = [self.python, str(script), "serve", str(address), *imports]
        server = subprocess.Popen(
            command, cwd=program.parent, env=self.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
        )
        self.servers.enter_context(server)
        self.servers.callback(server.terminate)
        if not (server.stdout and server.stdout.readline()):
            sys.exit(f"{self.python} cannot import Ansible")
        client = shlex.join([self.python, "-IS", str(script), str(address)])
        program.write_text(f'#!/bin/sh\nexec {client} "$@"\n')
        program.chmod(0o755)
        return str(program)

    def run(self, program: str, arguments: list[str], case: Case) -> str:
        # Ansible reads its settings as it is imported.
        has_settings = "env" in case or any(name.endswith("ansible.cfg") for name in case.get("files", {}))
        python = self.python if has_settings else self.warm_controller
        sources = case.get("sources", ["inventory.yml"])
        inventories = [word for source in sources for word in ("-i", source)]
        done = subprocess.run(
            [python, str(self.bin_dir / program), *inventories, *arguments, *case.get("args", [])],
            cwd=self.folder,
            env=self.environment | case.get("env", {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode != 0:
            lines = (done.stdout + done.stderr).splitlines()
            reasons = (line for line in lines if line.startswith(("[ERROR]", "ERROR!", "fatal", "failed")))
            raise AnsibleFailed(next(reasons, done.stderr.strip()).replace(str(self.folder), ".")[:300])
        return done.stdout


def list_inventory(case: Case, ansible: Ansible) -> Outcome:
    listing = json.loads(ansible.run("ansible-inventory", ["--list"], case))
    listing["_meta"].pop("profile", None)
    return {"inventory": listing}


def run_playbook(case: Case, ansible: Ansible) -> Outcome:
    out, base = ansible.folder / "out", ansible.folder / "base"
    for host in case.get("hosts", DEFAULT_HOSTS):
        (out / host / "etc").mkdir(parents=True)
        if base.is_dir():
            shutil.copytree(base, out / host, dirs_exist_ok=True)
    # A warm Python would look for the case's own modules in the installation.
    has_modules = any(name.endswith(".py") for name in case.get("files", {}))
    extra = {
        "root": f"{out}/{{{{ inventory_hostname }}}}",
        "ansible_connection": "local",
        "ansible_python_interpreter": ansible.python if has_modules else ansible.warm_host,
    }
    ansible.run("ansible-playbook", ["site.yml", "-e", json.dumps(extra)], case)
    return {"files": read_tree(out, case)}


def read_tree(out: Path, case: Case) -> dict[str, str]:
    """A file that still equals its copy under base/ is left out."""
    tree = {}
    for path in sorted(out.glob("*/**/*")):
        name = path.relative_to(out)
        if path.is_symlink():
            tree[str(name)] = f"-> {os.readlink(path)}"
        elif path.is_file():
            text = path.read_bytes().decode(errors="backslashreplace")
            if text != case.get("files", {}).get(str(Path("base", *name.parts[1:]))):
                mode = f"[{path.stat().st_mode & 0o7777:04o}] " if case.get("modes") else ""
                tree[str(name)] = mode + text
    return tree


def digest(case: Case) -> str:
    inputs = {key: value for key, value in case.items() if key != "error_names"}
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:12]


def record_case(case: Case, ansible: Ansible) -> Outcome:
    shutil.rmtree(ansible.folder)
    ansible.folder.mkdir()
    lay_out(case, ansible.folder)
    try:
        outcome = (list_inventory if case.get("kind") == "inventory" else run_playbook)(case, ansible)
    except AnsibleFailed as failure:
        outcome = {"error": str(failure)}
    print(f"{case['name']}: {json.dumps(outcome, ensure_ascii=False)[:200]}", flush=True)
    return {"digest": digest(case), **outcome}


def load(store: Path) -> dict[str, Any]:
    return json.loads(store.read_text(encoding="utf-8")) if store.exists() else {}


def save(store: Path, contents: dict[str, Any]) -> None:
    store.write_text(json.dumps(contents, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def read_cases(topic: Path) -> list[Case]:
    cases: list[Case] = yaml.safe_load(topic.read_text(encoding="utf-8"))
    if len({case["name"] for case in cases}) != len(cases):
        sys.exit(f"{topic}: two cases share a name")
    return cases


def record_reference(topic: Path, ansible: Ansible) -> None:
    known = load(topic.with_suffix(".json"))

    def up_to_date(case: Case) -> Outcome:
        recording: Outcome = known.get(case["name"], {})
        return recording if recording.get("digest") == digest(case) else record_case(case, ansible)

    save(topic.with_suffix(".json"), {case["name"]: up_to_date(case) for case in read_cases(topic)})


def record_differences(topic: Path, ansible: Ansible) -> None:
    """Of a case that comes out as in the reference, only the digest is kept."""
    reference, store = load(topic.with_suffix(".json")), HERE / f"releases/{ansible.release}.json"
    known = load(store).get(topic.stem, {"same": "", "other": {}})
    same, other = [], {}
    for case in read_cases(topic):
        usual = reference.get(case["name"], {})
        if usual.get("digest") != digest(case):
            sys.exit(f"{topic}: record {case['name']} with {REFERENCE} first")
        recording = usual if digest(case) in known["same"] else known["other"].get(case["name"], {})
        if recording.get("digest") != digest(case):
            recording = record_case(case, ansible)
        if recording == usual or ("error" in recording and "error" in usual):
            same.append(digest(case))
        elif "files" in recording and DIFFERS_EACH_RUN.search(str(recording["files"])):
            other[case["name"]] = {"digest": digest(case), "unstable": True}
        else:
            other[case["name"]] = recording
    save(store, dict(sorted((load(store) | {topic.stem: {"same": " ".join(same), "other": other}}).items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ansible", type=Path, help="the bin directory of a virtualenv with Ansible")
    parser.add_argument("topics", nargs="*", type=Path, help="case files (default: all)")
    arguments = parser.parse_args()
    os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="case") as scratch, ExitStack() as servers:
        ansible = Ansible(arguments.ansible.absolute(), Path(scratch), servers)
        record = record_reference if ansible.release == REFERENCE else record_differences
        for topic in arguments.topics or sorted(HERE.glob("cases/*.yml")):
            record(topic, ansible)


if __name__ == "__main__":
    main()
