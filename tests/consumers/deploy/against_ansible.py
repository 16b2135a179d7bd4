#!/usr/bin/env python3
"""Usage: against_ansible.py FIRST_SEED COUNT

Each seed gives a playbook and three hosts, each a scratch directory. Real Ansible runs the playbook, and on a fresh
copy the `deploy.yml` of its render. Both must end with the same bytes, links, modes, owners, `systemctl` calls and
success, unless the deploy refuses and touches no host. `NODERENDER` names the program. Run it with Ansible's Python.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import generated
from harness import contents

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1] / "conformance"))

import record  # noqa: E402

HOSTS = ["n1", "n2", "n3"]
REFUSALS = ["Refuse the tree", "A deploy cannot follow"]


class Bench:
    def __init__(self, scratch, servers):
        self.ansible = record.Ansible(Path(sys.executable).parent, scratch, servers)
        self.top = self.ansible.folder
        self.ansible.environment |= {"PYTHONPATH": str(HERE), "SYSTEMCTL_STATE": str(self.top)}
        self.ansible.environment["PYTHONDONTWRITEBYTECODE"] = "1"
        self.ansible.environment["PATH"] = f"{HERE / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.host_python = self.ansible.warm(scratch / "deploy-host", [*record.HOST_IMPORTS, "warm_role"])
        (self.top / "hosts").write_text("\n".join(HOSTS))
        (self.top / "source").write_text("from a file\n")

    def lay_out(self, seed):
        for name in ("live", "record"):
            shutil.rmtree(self.top / name, ignore_errors=True)
        for number, host in enumerate(HOSTS):
            generated.lay_out_host(generated.Dice(3 * seed + number), str(self.top / "live" / host))
        dice = generated.Dice(seed + 10**7)
        (self.top / "broken").write_text(f"h{dice.below(8)}-{dice.pick(HOSTS)}\n")
        (self.top / "systemctl.log").write_text("")
        return self.state()

    def state(self):
        calls = (self.top / "systemctl.log").read_text().splitlines()
        return contents(str(self.top / "live"), True) | {"systemctl calls": calls}

    def run(self, playbook):
        """With one fork, the calls of all hosts come in one order."""
        variables = {"ansible_python_interpreter": self.host_python, "ansible_connection": "local"}
        variables["noderender_record"] = f"{self.top}/record/{{{{ inventory_hostname }}}}/deploys.json"
        program = [self.ansible.warm_controller, self.ansible.bin_dir / "ansible-playbook"]
        command = [*program, "-i", "hosts", "-f", "1", playbook, "-e", json.dumps(variables)]
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(command, cwd=self.top, env=self.ansible.environment, **options)

    def verdict(self, seed):
        plays = generated.playbook(generated.Dice(seed + 10**6), f"{self.top}/live/{{{{inventory_hostname}}}}", HOSTS)
        (self.top / "site.yml").write_text(json.dumps(plays, indent=1))
        command = [os.environ["NODERENDER"], "hosts", "site.yml", "-o", "out", "--allow-unknown"]
        render = subprocess.run(command, cwd=self.top, capture_output=True, text=True)
        if "error[module-failed]" in render.stderr or "error[no-file-to-edit]" in render.stderr:
            return "refused"
        if render.returncode:
            sys.exit(f"seed {seed}: {render.stderr}")
        untouched = self.lay_out(seed)
        deploy = self.run("out/deploy.yml")
        ours, real, log = self.state(), untouched, ""
        is_refused = deploy.returncode != 0 and any(words in deploy.stdout for words in REFUSALS)
        if not is_refused:
            self.lay_out(seed)
            done = self.run("site.yml")
            real, log = self.state() | {"succeeds": done.returncode == 0}, done.stdout
            ours["succeeds"] = deploy.returncode == 0
        if ours == real:
            return "refused" if is_refused else "equal"
        print(f"seed {seed}: {json.dumps(plays)}", *([log, deploy.stdout] if "VERBOSE" in os.environ else []), sep="\n")
        for path in sorted(path for path in real | ours if real.get(path) != ours.get(path)):
            print(f"  {path}\n    Ansible: {real.get(path)}\n    deploy:  {ours.get(path)}", flush=True)
        return "differ"


def main(first, count, bench_class=Bench):
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as servers:
        bench = bench_class(Path(scratch).resolve(), servers)
        counts = Counter(bench.verdict(seed) for seed in range(first, first + count))
    print(f"{counts['differ']} of {count} differ: {counts['equal']} are equal and {counts['refused']} refused")
    return int(counts["differ"] > 0 or counts["refused"] > counts["equal"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
