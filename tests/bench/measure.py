"""Lays out the workloads and times commands on them."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Timing:
    seconds: float
    peak_mib: float
    user_seconds: float
    processor_seconds: float


def median(timings: Sequence[Timing]) -> Timing:
    return Timing(
        statistics.median(each.seconds for each in timings),
        max(each.peak_mib for each in timings),
        statistics.median(each.user_seconds for each in timings),
        statistics.median(each.processor_seconds for each in timings),
    )


def timed(command: Command, folder: Path, env: dict[str, str] | None = None) -> Timing:
    # Otherwise each command would pay for the writes of the one before it.
    os.sync()
    with open(folder / "log", "w") as log:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{Path(command[0]).name} failed: {(folder / 'log').read_text()[-600:]}")
    return Timing(seconds, usage.ru_maxrss / 1024, usage.ru_utime, usage.ru_utime + usage.ru_stime)


def host_names(count: int) -> list[str]:
    return [f"{'master' if index < 3 else 'node'}{index:05}.prod.example.com" for index in range(count)]


def address(index: int) -> str:
    return f"10.{index // 62500}.{index // 250 % 250}.{index % 250 + 1}"


def lay_out_playbook(folder: Path, count: int) -> None:
    shutil.copytree(Path(__file__).parent / "workload", folder)
    names = host_names(count)
    lines = ["all:", "  children:", "    masters:", "      hosts:", *(f"        {name}:" for name in names[:3])]
    lines += ["    nodes:", "      hosts:"]
    for index, name in enumerate(names):
        labels = f"{{zone: z{index % 3}, rack: r{index // 40}}}"
        lines += [f"        {name}:", f"          ip: {address(index)}", f"          labels: {labels}"]
    (folder / "inventory.yml").write_text("\n".join(lines) + "\n")


def lay_out_openshift(folder: Path, count: int) -> None:
    hosts = {name: {"openshift_ip": address(index)} for index, name in enumerate(host_names(count))}
    masters = {"hosts": dict.fromkeys(host_names(3))}
    proxy = "http://proxy.example.com:3128"
    variables = {"openshift_deployment_type": "origin", "openshift_http_proxy": proxy, "openshift_https_proxy": proxy}
    groups = {"masters": masters, "etcd": masters, "nodes": {"hosts": hosts}}
    folder.mkdir()
    (folder / "inventory.yml").write_text(json.dumps({"OSEv3": {"children": groups, "vars": variables}}, indent=1))


def run_ansible(bin_dir: Path, folder: Path, count: int, variables: dict[str, object]) -> Timing:
    """Ansible with Mitogen and pipelining, over a local connection, into folder/ansible."""
    strategies = next(bin_dir.parent.glob("lib/*/site-packages/ansible_mitogen/plugins/strategy"))
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LC_ALL": "C.UTF-8", "ANSIBLE_PIPELINING": "1"}
    env |= {"ANSIBLE_STRATEGY": "mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS": str(strategies)}
    for name in host_names(count):
        (folder / "ansible" / name / "etc").mkdir(parents=True)
    extra = variables | {
        "root": f"{folder}/ansible/{{{{ inventory_hostname }}}}",
        "ansible_connection": "local",
        "ansible_python_interpreter": str(bin_dir / "python"),
    }
    playbook = bin_dir / "ansible-playbook"
    return timed([playbook, "-i", "inventory.yml", "site.yml", "-e", json.dumps(extra)], folder, env)


def contents(out: Path) -> dict[Path, bytes]:
    return {path.relative_to(out): path.read_bytes() for path in out.glob("*/etc/*")}


def mtimes(out: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in out.rglob("*") if path.is_file()}
