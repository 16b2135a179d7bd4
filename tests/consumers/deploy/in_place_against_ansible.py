#!/usr/bin/env python3
"""Usage: in_place_against_ansible.py FIRST_SEED COUNT

As against_ansible.py, but each seed gives a file of tasks, which real Ansible runs through `import_tasks` and through
`noderender.files.tasks`.
"""

import json
import os
import subprocess
import sys

import against_ansible
import generated
from against_ansible import HOSTS


class Bench(against_ansible.Bench):
    def __init__(self, scratch, servers):
        program = os.path.abspath(os.environ["NODERENDER"])
        os.environ["PATH"] = os.path.dirname(program) + os.pathsep + os.environ["PATH"]
        super().__init__(scratch, servers)
        subprocess.run([program, "collection", self.top / "collections"], check=True, capture_output=True)

    def verdict(self, seed):
        dice, top = generated.Dice(seed + 10**6), f"{self.top}/live/{{{{inventory_hostname}}}}"
        tasks = []
        for number in range(2 + dice.below(4)):
            options = dice.some(6, when=[generated.on_host(dice, HOSTS)], changed_when=[True, False])
            options.update(notify=f"h{number}", ignore_errors=not dice.one_in(4))
            tasks.append(generated.task(dice, top) | options)
        (self.top / "tasks.yml").write_text(json.dumps(tasks, indent=1))
        handlers = [{"name": f"h{number}", "debug": {"msg": f"ran h{number} {top}"}} for number in range(6)]
        ends, logs = [], []
        for action in ("import_tasks", "noderender.files.tasks"):
            play = {"hosts": "all", "gather_facts": False, "tasks": [{action: "tasks.yml"}], "handlers": handlers}
            (self.top / "site.yml").write_text(json.dumps([play]))
            untouched, done = self.lay_out(seed), self.run("site.yml")
            if "cannot be done in place" in done.stdout and self.state() == untouched:
                return "refused"
            ran = [line.strip() for line in done.stdout.splitlines() if '"ran h' in line]
            ends.append(self.state() | {"succeeds": done.returncode == 0, "handlers": ran})
            logs.append(done.stdout)
        real, ours = ends
        if ours == real:
            return "equal"
        print(f"seed {seed}: {json.dumps(tasks)}", *(logs if "VERBOSE" in os.environ else []), sep="\n")
        for path in sorted(path for path in real | ours if real.get(path) != ours.get(path)):
            print(f"  {path}\n    Ansible:  {real.get(path)}\n    in place: {ours.get(path)}", flush=True)
        return "differ"


if __name__ == "__main__":
    sys.exit(against_ansible.main(*map(int, sys.argv[1:]), Bench))
