#!/usr/bin/env python3
"""Usage: against_ansible.py FIRST_SEED COUNT

Real Ansible runs seeded playbooks on seeded hosts, each a scratch directory. Those tasks that it did not fail on are
rendered and deployed to the same hosts, and every byte, link, mode and owner must agree. `NODERENDER` names the
program. Run it with the Python of an environment that has Ansible and Mitogen.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import generated
from harness import contents, deploy_host

TASKS = 6


def run_ansible(top, plays):
    """The names of the tasks that failed."""
    (top / "site.yml").write_text(
        generated.playbook(plays).replace('"/etc/', f'"{top}/real/{{{{inventory_hostname}}}}/etc/')
    )
    strategies = Path(find_spec("ansible_mitogen").origin).parent / "plugins" / "strategy"
    environment = os.environ | {"ANSIBLE_STRATEGY": "mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS": str(strategies)}
    environment |= {"ANSIBLE_PYTHON_INTERPRETER": sys.executable, "ANSIBLE_NOCOLOR": "1"}
    command = [Path(sys.executable).with_name("ansible-playbook"), "-i", "one", "-c", "local", "site.yml"]
    done = subprocess.run(command, cwd=top, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout[-2000:] + done.stderr[-2000:])
    return {part.split("]")[0] for part in re.split(r"^TASK \[", done.stdout, flags=re.M) if "...ignoring" in part}


def main(first, count):
    os.umask(0o022)
    seeds, differing, undecided = range(first, first + count), 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch).resolve()
        (top / "one").write_text("n1\n")
        (top / "source").write_text("from a file\n")
        tasks = {}
        for seed in seeds:
            for side in ("real/n1", f"ours/{seed}"):
                generated.lay_out_host(generated.Dice(seed), str(top / side / "etc" / str(seed)))
            dice = generated.Dice(seed + 10**6)
            tasks[seed] = [generated.task(dice, f"/etc/{seed}") | {"name": f"{seed}.{at}"} for at in range(TASKS)]
        failed = run_ansible(top, [("n1", [it | {"ignore_errors": True} for each in tasks.values() for it in each])])

        for seed in seeds:
            passed = [task for task in tasks[seed] if task["name"] not in failed]
            (top / "site.yml").write_text(generated.playbook([("n1", passed)]))
            command = [os.environ["NODERENDER"], "one", "--playbook", "site.yml", "-o", "out", "--allow-unknown"]
            render = subprocess.run(command, cwd=top, capture_output=True, text=True)
            result = {} if render.returncode else deploy_host(str(top / "out"), "n1", str(top / "ours" / str(seed)))
            # Without a base, a render may not know what a path is. Then it or the deploy must say so.
            said = "".join([result.get("msg", ""), *result.get("notes", [])])
            if "error[module-failed]" in render.stderr or "only a live host" in said or "with --base" in said:
                undecided += 1
                continue
            real, ours = (contents(str(top / side / "etc" / str(seed)), True) for side in ("real/n1", f"ours/{seed}"))
            if real != ours or "msg" in result:
                differing += 1
                print(f"seed {seed}: {result.get('msg', '')}{render.stderr}")
                print(
                    "".join(f"  {json.dumps(task)}{' FAILED' * (task not in passed)}\n" for task in tasks[seed]), end=""
                )
                for path in sorted(path for path in real | ours if real.get(path) != ours.get(path)):
                    print(f"  {path}\n    Ansible: {real.get(path)}\n    deploy:  {ours.get(path)}")
    print(f"{differing} of {count} differ, and {undecided} need a base")
    print(f"Ansible failed on {len(failed)} of {count * TASKS} tasks")
    return int(differing > 0 or 5 * undecided > count or 2 * len(failed) > count * TASKS)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
