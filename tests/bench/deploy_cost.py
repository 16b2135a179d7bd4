#!/usr/bin/env python3
"""Usage: deploy_cost.py NODERENDER ANSIBLE_BIN_DIR

What a deploy costs beside the playbook that it replaces, in the processor time of Ansible and all that it starts.
The host is a scratch directory. bench.py prints these rows too.
"""

import os
import resource
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import measure

SITE = """
- hosts: all
  gather_facts: false
  tasks:
    - copy: {dest: "{{ root }}/etc/f{{ item }}", content: "{{ inventory_hostname }} {{ item }}\\n", mode: "0644"}
      loop: "{{ range(files | default(50) | int) | list }}"
    - lineinfile:
        {path: "{{ root }}/etc/env", create: true, regexp: "^{{ item }}=", line: "{{ item }}={{ inventory_hostname }}"}
      loop: [A, B, C]
"""
FLEET = 10_000

# A workload, what was measured, the target, and whether it is met.
Row = tuple[str, str, str, bool]


def processor_seconds(command: measure.Command, folder: Path) -> float:
    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LC_ALL": "C.UTF-8", "ANSIBLE_PIPELINING": "1"}
    before = so_far()
    measure.timed(command, folder, environment)
    return so_far() - before


def rows(binary: Path, ansible: Path, folder: Path) -> Iterator[Row]:
    (folder / "original" / "h1" / "etc").mkdir(parents=True)
    (folder / "site.yml").write_text(SITE)
    (folder / "one").write_text("h1\n")
    (folder / "fleet").write_text(f"h1 files=50\nh[2:{FLEET}] files=5\n")
    for inventory in ("one", "fleet"):
        measure.timed([binary, inventory, "--playbook", "site.yml", "-e", "root=", "-o", f"out-{inventory}"], folder)
    playbook = [str(ansible / "ansible-playbook"), "-i", "one", "-c", "local"]
    playbook += ["-e", f"ansible_python_interpreter={ansible / 'python'}"]

    def deploy(inventory: str, run: int) -> float:
        variables = f"noderender_restart=false noderender_root={folder}/{inventory}{run}/h1"
        return processor_seconds([*playbook, "-e", variables, f"out-{inventory}/deploy.yml"], folder)

    for workload, times in (("a deploy of 50 files and 3 edits", 5), ("the same deploy when nothing changes", 10)):
        original = processor_seconds([*playbook, "-e", f"root={folder}/original/h1", "site.yml"], folder)
        ours = statistics.median(deploy("one", run) for run in range(3))
        if measure.contents(folder / "original") != measure.contents(folder / "one0"):
            sys.exit("the deploy and the playbook wrote different files")
        measured = f"{ours:.2f} s of processor time; the playbook {original:.1f} s: {original / ours:.0f} times less"
        yield workload, measured, f"{times} times less", original >= times * ours

    pairs = [(deploy("one", run), deploy("fleet", run)) for run in range(3, 6)]
    alone, among = (statistics.median(side) for side in zip(*pairs, strict=True))
    measured = f"{among:.2f} s of processor time; {alone:.2f} s from a tree of one host"
    yield f"that deploy from a tree of {FLEET:,} hosts", measured, "at most a fifth more", among <= 1.2 * alone


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="bench") as scratch:
        found = list(rows(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), Path(scratch)))
    for *cells, is_met in found:
        print("|", " | ".join([*cells, "yes" if is_met else "**no**"]), "|")
    sys.exit(not all(is_met for *_, is_met in found))
