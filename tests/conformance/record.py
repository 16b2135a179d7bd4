#!/usr/bin/env python3
"""Record what real Ansible does with each new or changed conformance case.

The cases of cases/TOPIC.yml get their results in cases/TOPIC.json.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import yaml

Case = dict[str, Any]
Outcome = dict[str, Any]

HERE = Path(__file__).parent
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


def run(program: Path, arguments: list[str], case: Case, folder: Path) -> str:
    sources = case.get("sources", ["inventory.yml"])
    inventories = [word for source in sources for word in ("-i", source)]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **ENVIRONMENT}
    done = subprocess.run(
        [str(program), *inventories, *arguments, *case.get("args", [])],
        cwd=folder,
        env=environment | case.get("env", {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        lines = (done.stdout + done.stderr).splitlines()
        reasons = (line for line in lines if line.startswith(("[ERROR]", "fatal", "failed")))
        raise AnsibleFailed(next(reasons, done.stderr.strip()).replace(str(folder), ".")[:300])
    return done.stdout


def list_inventory(case: Case, folder: Path, ansible: Path) -> Outcome:
    listing = json.loads(run(ansible / "ansible-inventory", ["--list"], case, folder))
    listing["_meta"].pop("profile", None)
    return {"inventory": listing}


def run_playbook(case: Case, folder: Path, ansible: Path) -> Outcome:
    out = folder / "out"
    for host in case.get("hosts", DEFAULT_HOSTS):
        (out / host / "etc").mkdir(parents=True)
        if (folder / "base").is_dir():
            shutil.copytree(folder / "base", out / host, dirs_exist_ok=True)
    extra = {
        "root": f"{out}/{{{{ inventory_hostname }}}}",
        "ansible_connection": "local",
        "ansible_python_interpreter": str(ansible / "python"),
    }
    run(ansible / "ansible-playbook", ["site.yml", "-e", json.dumps(extra)], case, folder)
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


def record_case(case: Case, ansible: Path) -> Outcome:
    play = list_inventory if case.get("kind") == "inventory" else run_playbook
    with tempfile.TemporaryDirectory(prefix="case") as folder:
        lay_out(case, Path(folder))
        try:
            outcome = play(case, Path(folder), ansible)
        except AnsibleFailed as failure:
            outcome = {"error": str(failure)}
    print(f"{case['name']}: {json.dumps(outcome, ensure_ascii=False)[:200]}", flush=True)
    return {"digest": digest(case), **outcome}


def record_topic(topic: Path, ansible: Path, pool: ThreadPoolExecutor) -> None:
    cases = yaml.safe_load(topic.read_text(encoding="utf-8"))
    names = [case["name"] for case in cases]
    if len(set(names)) != len(names):
        sys.exit(f"{topic}: two cases share a name")
    store = topic.with_suffix(".json")
    known = json.loads(store.read_text(encoding="utf-8")) if store.exists() else {}

    def up_to_date(case: Case) -> Outcome:
        recording: Outcome = known.get(case["name"], {})
        return recording if recording.get("digest") == digest(case) else record_case(case, ansible)

    recordings = dict(zip(names, pool.map(up_to_date, cases), strict=True))
    store.write_text(json.dumps(recordings, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ansible", type=Path, help="the bin directory of a virtualenv with Ansible")
    parser.add_argument("topics", nargs="*", type=Path, help="case files (default: all)")
    parser.add_argument("--jobs", type=int, default=2, help="cases to run at once")
    arguments = parser.parse_args()
    os.umask(0o022)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for topic in arguments.topics or sorted(HERE.glob("cases/*.yml")):
            record_topic(topic, arguments.ansible.absolute(), pool)


if __name__ == "__main__":
    main()
