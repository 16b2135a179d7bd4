#!/usr/bin/env python3
"""Usage: in_place_cost.py NODERENDER ANSIBLE_BIN_DIR [HOSTS...]

What `noderender.files.tasks` costs beside `import_tasks`, with and without Mitogen, for 50 templates a host.
Each host is a scratch directory, reached locally or through an sshd on loopback. bench.py prints these rows too.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import measure
import sshd
from deploy_cost import Row

TASKS = '- {template: {src: f.j2, dest: "{{ root }}/etc/f{{ item }}", mode: "0644"}, loop: "{{ range(50) | list }}"}'
OURS = "noderender.files.tasks"


def rows(binary: Path, ansible: Path, folder: Path, fleets: Sequence[int] = (1, 20)) -> Iterator[Row]:
    folder.mkdir(exist_ok=True)
    measure.timed([binary, "collection", "collections"], folder)
    (folder / "config.yml").write_text(TASKS)
    (folder / "f.j2").write_text("{{ inventory_hostname }} {{ item }}\n")
    strategies = next(ansible.parent.glob("lib/*/site-packages/ansible_mitogen/plugins/strategy"))
    mitogen = {"ANSIBLE_STRATEGY": "mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS": str(strategies)}

    def run(action: str, hosts: int, reach: dict[str, object], settings: dict[str, str]) -> tuple[measure.Timing, Path]:
        out = Path(tempfile.mkdtemp(dir=folder))
        for number in range(1, hosts + 1):
            (out / f"h{number}" / "etc").mkdir(parents=True)
        (folder / "hosts").write_text(f"h[1:{hosts}]\n")
        (folder / "site.yml").write_text(f"[{{hosts: all, gather_facts: false, tasks: [{action}: config.yml]}}]")
        variables = reach | {"root": f"{out}/{{{{ inventory_hostname }}}}"}
        variables["ansible_python_interpreter"] = str(ansible / "python")
        environment = {"PATH": f"{binary.parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(folder)}
        environment |= {"LC_ALL": "C.UTF-8", "ANSIBLE_PIPELINING": "1"} | settings
        command = [str(ansible / "ansible-playbook"), "-i", "hosts", "site.yml", "-e", json.dumps(variables)]
        return measure.timed(command, folder, environment), out

    with sshd.serving(folder / "sshd") as over_ssh:
        local: dict[str, object] = {"ansible_connection": "local"}
        for reach, hosts in ((reach, hosts) for reach in (local, over_ssh) for hosts in fleets):
            runs = [run(OURS, hosts, reach, {}), *(run("import_tasks", hosts, reach, it) for it in ({}, mitogen))]
            if any(measure.contents(out) != measure.contents(runs[0][1]) for _, out in runs):
                sys.exit("the task and import_tasks wrote different files")
            # What sshd and Mitogen start is no child of ours, so only the clock sees it.
            ours, plain, fast = (timing.seconds for timing, _ in runs)
            measured = f"{ours:.1f} s; `import_tasks` {plain:.1f} s, and with Mitogen {fast:.1f} s"
            ratio = plain / ours
            if reach is local:
                ratio = runs[1][0].processor_seconds / runs[0][0].processor_seconds
                measured += f"; {ratio:.0f} times less processor time"
            workload = f"50 templates in place, {hosts} host{'s' * (hosts > 1)}, {reach['ansible_connection']}"
            yield workload, measured, "10 times less", ratio >= 10


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="bench") as scratch:
        program, bin_dir = (Path(word).absolute() for word in sys.argv[1:3])
        found = list(rows(program, bin_dir, Path(scratch), [int(word) for word in sys.argv[3:]] or (1, 20)))
    for *cells, is_met in found:
        print("|", " | ".join([*cells, "yes" if is_met else "**no**"]), "|")
    sys.exit(not all(is_met for *_, is_met in found))
