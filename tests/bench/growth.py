#!/usr/bin/env python3
"""Measures how time and memory grow on idioms of real playbooks, and prints that table of the book's performance page.

The exit status is 1 if a target is missed.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import Bench
from measure import Timing, median, timed

PLAY = ["hosts", "--playbook", "site.yml"]
RANGE = "{{ range(n | int) | list }}"
DIGEST = "{{ (item ~ (inventory_hostname if own | bool else '')) | hash('sha256') }}"
EDITS: dict[str, dict[str, object]] = {
    "lineinfile": {"regexp": "^u{{ item }} ", "line": "u{{ item }} " + DIGEST},
    "blockinfile": {"marker": "# {mark} u{{ item }}", "block": DIGEST},
    "ini_file": {"section": "users", "option": "u{{ item }}", "value": DIGEST},
}


def lay_out(bench: Bench, name: str, hosts: int, tasks: list[dict[str, object]]) -> Path:
    folder = bench.scratch / name
    (folder / "group_vars").mkdir(parents=True)
    (folder / "hosts").write_text(f"[web]\nh[1:{hosts}]\n")
    (folder / "site.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    return folder


def render(bench: Bench, folder: Path, *arguments: str) -> Timing:
    """Into new directories, so that each run writes everything."""
    out = tempfile.mkdtemp(dir=folder)
    return bench.repeat(folder, [bench.binary, *PLAY, *arguments, "-o", f"{out}/{{}}"])


def compare(bench: Bench, workload: str, small: Timing, large: Timing, most: float) -> None:
    ratio = large.processor_seconds / small.processor_seconds
    measured = f"{small.processor_seconds:.2f} s to {large.processor_seconds:.2f} s, {ratio:.1f} times"
    bench.row(workload, measured, f"{most} times", ratio <= most)


def vaulted_tokens(bench: Bench) -> None:
    folder = lay_out(bench, "tokens", 1_000, [{"template": {"src": "t.j2", "dest": "/etc/x"}}])
    lines = [f"k{line}={{{{ inventory_hostname | replace('h', 'n') | upper }}}}" for line in range(30)]
    (folder / "t.j2").write_text("\n".join(["key={{ keys[inventory_hostname] }}", *lines]))
    (folder / "password").write_text("password")
    variables = folder / "group_vars/all.yml"
    variables.write_text(json.dumps({"keys": {f"h{host}": f"tk{host**5:x}" for host in range(1, 1_001)}}))
    plain = render(bench, folder)
    expression = "lookup('file', 'group_vars/all.yml') | vault('password', salt='salt')"
    encrypt = [str(bench.binary), "template", *PLAY, "--host", "h1", "--expr", expression]
    variables.write_bytes(subprocess.run(encrypt, cwd=folder, check=True, capture_output=True).stdout)
    vaulted = render(bench, folder, "--vault-password-file", "password")
    compare(bench, "a token for each of 1,000 hosts, plain and then in a vault", plain, vaulted, 2)


def growing_facts(bench: Bench) -> None:
    for kind, value in ("list", "acc | default([]) + [item]"), ("dict", "acc | default({}) | combine({item: 1})"):
        tasks: list[dict[str, object]] = [
            {"set_fact": {"acc": f"{{{{ {value} }}}}"}, "loop": RANGE},
            {"copy": {"dest": "/etc/x", "content": "{{ acc | length }}"}},
        ]
        peak = render(bench, lay_out(bench, kind, 5, tasks), "-e", "n=4000").peak_mib
        bench.row(f"`set_fact` adds 4,000 items to a {kind}, 5 hosts", f"{peak:.0f} MiB", "200 MiB", peak < 200)


def supplied_facts(bench: Bench) -> None:
    folder = lay_out(bench, "facts", 1_000, [{"copy": {"dest": "/etc/x", "content": "{{ ansible_hostname }}"}}])
    (folder / "facts").mkdir()
    features = {"features": {f"feature_number_{number}": "off [fixed]" for number in range(60)}}
    for host in range(1, 1_001):
        facts = {"ansible_hostname": f"h{host}", **{f"ansible_eth{number}": features for number in range(14)}}
        (folder / f"facts/h{host}").write_text(json.dumps({"ansible_facts": facts}))
    full, one = (render(bench, folder, "--facts", "facts", "--limit", hosts).peak_mib for hosts in ("all", "h1"))
    measured = f"{full:.0f} MiB; {one:.0f} MiB for one host"
    bench.row("30 MiB of facts for 1,000 hosts", measured, "150 MiB; half of that", full < 150 and one < full / 2)


def edits(bench: Bench) -> None:
    for module, arguments in EDITS.items():
        folder = lay_out(bench, module, 5, [{module: {"path": "/etc/x", "create": True} | arguments, "loop": RANGE}])
        for own, how in (False, "alike on 5 hosts"), (True, "each host's own"):
            few, many = (render(bench, folder, "-e", f"n={count} own={own}") for count in (300, 3_000))
            compare(bench, f"300 to 3,000 `{module}` edits of one file, {how}", few, many, 25)


def unknowns(bench: Bench) -> None:
    write: dict[str, object] = {"copy": {"dest": "/etc/x{{ item }}", "content": ""}, "loop": RANGE}
    asked: dict[str, object] = {"command": "x", "register": "r"}
    users: dict[str, object] = {"user": {"name": "u{{ item }}"}, "loop": RANGE}
    in_homes = write | {"copy": {"dest": "/home/u{{ item }}/x", "content": ""}}
    workloads = {
        "files that may have changed": ([write], []),
        "files under an unknown condition": ([asked, write | {"when": "item | string in r.stdout"}], []),
        "assumed users with a file each": ([users, in_homes], ["--assume", "debian-12"]),
    }
    for number, (what, (tasks, options)) in enumerate(workloads.items()):
        folder = lay_out(bench, f"unknown{number}", 1, tasks)
        few, many = (render(bench, folder, "--allow-unknown", *options, "-e", f"n={n}") for n in (800, 8_000))
        compare(bench, f"800 to 8,000 {what}", few, many, 15)
    key = {"path": "/etc/keys", "line": "{{ r.stdout }}", "create": True}
    gather: list[dict[str, object]] = [asked, {"lineinfile": key, "delegate_to": "h1"}]
    few, many = (render(bench, lay_out(bench, f"keys{n}", n, gather), "--allow-unknown") for n in (800, 8_000))
    compare(bench, "800 to 8,000 hosts add an unknown line to one file", few, many, 15)


def peers(bench: Bench) -> None:
    names = "{{ groups.web | map('extract', hostvars) | map(attribute='inventory_hostname') | join(',') | md5 }}"
    tasks: list[dict[str, object]] = [
        {"debug": {}, "when": "inventory_hostname in groups.web and item < 1", "loop": list(range(20))},
        {"copy": {"dest": "/etc/peers", "content": "{{ inventory_hostname }} " + names}},
    ]
    few, many = (render(bench, lay_out(bench, f"member{hosts}", hosts, tasks)) for hosts in (400, 4_000))
    compare(bench, "`in groups.web` and `map('extract', hostvars)`, 400 to 4,000 hosts", few, many, 15)
    result = bench.playbook("peers", 2_000, fanout=True, hosts_template="hosts-of-peers.j2")
    bench.against_copy("a loop over all peers but the host itself, 2,000 hosts", result, 3)


def project(bench: Bench, folder: Path, arguments: str, earlier: Path) -> None:
    """Renders with both programs by turns."""
    timings: dict[Path, list[Timing]] = {earlier: [], bench.binary: []}
    for _ in range(bench.runs):
        for binary, runs in timings.items():
            out = tempfile.mkdtemp(dir=bench.scratch)
            runs.append(timed([binary, *shlex.split(arguments), "-o", out], folder))
    before, now = (median(runs) for runs in timings.values())
    share = now.user_seconds / before.user_seconds
    measured = f"{now.user_seconds:.2f} s of user time, {share:.0%} of {before.user_seconds:.2f} s; "
    measured += f"with system time {now.processor_seconds:.2f} s against {before.processor_seconds:.2f} s"
    bench.row(str(folder), measured, "no slower", share <= 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release/noderender"))
    parser.add_argument("--runs", type=int, default=5, help="each figure is the median of this many")
    parser.add_argument("--earlier", type=Path, metavar="BIN", help="another release, to compare projects with")
    parser.add_argument(
        "--project", nargs=2, action="append", default=[], metavar=("DIR", "ARGUMENTS"), help="a render to compare"
    )
    args = parser.parse_args()
    if args.project and not args.earlier:
        parser.error("--project needs --earlier")
    print("| Workload | Measured | Target | Met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="growth") as scratch:
        bench = Bench(args.bin.absolute(), Path(scratch), args.runs)
        for workload in vaulted_tokens, growing_facts, supplied_facts, edits, unknowns, peers:
            workload(bench)
        for folder, arguments in args.project:
            project(bench, Path(folder).absolute(), arguments, args.earlier.absolute())
    return int(not bench.all_met)


if __name__ == "__main__":
    sys.exit(main())
