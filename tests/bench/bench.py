#!/usr/bin/env python3
"""Measures every speed target in one run, and prints the figures of the book's performance page.

The exit status is 1 if a target is missed. It needs about 8 GB of free space under TMPDIR.
"""

import argparse
import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import chart
import deploy_cost
import in_place_cost
import measure
from measure import Command, Timing, median, timed

MEMORY_MIB = 300


@dataclass
class Result:
    folder: Path
    arguments: list[str]
    render: Timing
    copy: Timing

    @property
    def ratio(self) -> float:
        return self.render.seconds / self.copy.seconds

    def __str__(self) -> str:
        return (
            f"{self.render.seconds:.3f} s, {self.ratio:.2f} times `cp -r` ({self.copy.seconds:.3f} s), "
            f"{self.render.peak_mib:.0f} MiB"
        )


@dataclass
class Bench:
    binary: Path
    scratch: Path
    runs: int
    all_met: bool = True

    def repeat(self, folder: Path, command: Command) -> Timing:
        """`{}` in the command stands for the run's number."""
        return median(
            [timed([str(word).replace("{}", str(run)) for word in command], folder) for run in range(self.runs)]
        )

    def beside_copy(self, folder: Path, arguments: list[str]) -> Result:
        """Renders and copies by turns, so that both meet the same file system."""
        renders, copies = [], []
        for run in range(self.runs):
            renders.append(timed([self.binary, *arguments, "-o", f"out{run}"], folder))
            copies.append(timed(["cp", "-r", f"out{run}", f"copy{run}"], folder))
        return Result(folder, arguments, median(renders), median(copies))

    def playbook(self, name: str, hosts: int, **variables: object) -> Result:
        folder = self.scratch / name
        measure.lay_out_playbook(folder, hosts)
        extra = json.dumps({"root": "", "fanout": False} | variables)
        return self.beside_copy(folder, ["inventory.yml", "--playbook", "site.yml", "-e", extra])

    def row(self, workload: str, measured: object, target: str, is_met: bool) -> None:
        self.all_met &= is_met
        print(f"| {workload} | {measured} | {target} | {'yes' if is_met else '**no**'} |", flush=True)

    def against_copy(self, workload: str, result: Result, most: float) -> None:
        is_met = result.ratio <= most and result.render.peak_mib <= MEMORY_MIB
        self.row(workload, result, f"{most} times `cp -r`, {MEMORY_MIB} MiB", is_met)


def against_ansible(bench: Bench, small: Result, ansible: Path) -> float:
    seconds = measure.run_ansible(ansible, small.folder, 100, {"fanout": False}).seconds
    variables: dict[str, object] = {"fanout": True, "hosts_template": "hosts-with-own-name.j2"}
    fanout = bench.playbook("fanout-bytes", 6, **variables)
    measure.run_ansible(ansible, fanout.folder, 6, variables)
    if any(measure.contents(it.folder / "out0") != measure.contents(it.folder / "ansible") for it in (small, fanout)):
        sys.exit("noderender and Ansible wrote different files")
    speedup = seconds / small.render.seconds
    measured = f"{small.render.seconds:.3f} s; Ansible with Mitogen {seconds:.0f} s: {speedup:,.0f} times faster"
    bench.row("100 hosts", measured, "1,500 times faster", speedup >= 1500)
    return seconds


def repeated_and_partial(bench: Bench, large: Result) -> None:
    first, render = large.render.seconds, [str(bench.binary), *large.arguments]
    before = measure.mtimes(large.folder / "out0")
    again = bench.repeat(large.folder, [*render, "-o", "out0"]).seconds
    is_untouched = measure.mtimes(large.folder / "out0") == before
    target = "faster than the first render"
    bench.row("the same 10,000 again", f"{again:.3f} s", f"{target}; no mtime changes", again < first and is_untouched)
    check = bench.repeat(large.folder, [bench.binary, "check", *large.arguments, "--golden", "out0"]).seconds
    bench.row("`check` of the 10,000", f"{check:.3f} s", target, check < first)
    one_host = [*render, "--limit", measure.host_names(10_000)[5_000]]
    for where, out in (("a new directory", "one{}"), ("the full tree", "out0")):
        seconds = bench.repeat(large.folder, [*one_host, "-o", out]).seconds
        measured = f"{seconds:.3f} s, {seconds / first:.1%} of the full render"
        bench.row(f"`--limit` one of 10,000, into {where}", measured, "under a tenth", seconds < first / 10)


def run(bench: Bench, ansible: Path | None) -> chart.Series:
    print("| Workload | Measured | Target | Met |\n|---|---|---|---|")
    sizes = {hosts: bench.playbook(f"plain{hosts}", hosts) for hosts in (100, 300, 1_000, 3_000, 10_000)}
    series = {
        "noderender": {hosts: result.render.seconds for hosts, result in sizes.items()},
        "cp -r of the output": {hosts: result.copy.seconds for hosts, result in sizes.items()},
    }
    if ansible:
        series["Ansible with Mitogen"] = {100: against_ansible(bench, sizes[100], ansible.absolute())}
    bench.against_copy("10,000 hosts, 70,000 files", sizes[10_000], 1.25)
    growth = sizes[10_000].ratio / sizes[1_000].ratio
    measured = f"the ratio goes from {sizes[1_000].ratio:.2f} to {sizes[10_000].ratio:.2f}"
    bench.row("1,000 to 10,000 hosts", measured, "it grows by at most a fifth", growth <= 1.2)
    repeated_and_partial(bench, sizes[10_000])
    bench.against_copy("a loop over all hosts, 2,000 hosts", bench.playbook("fanout", 2_000, fanout=True), 1.5)
    own_name = bench.playbook("own-name", 2_000, fanout=True, hosts_template="hosts-with-own-name.j2")
    bench.against_copy("the same in a file that also names its own host", own_name, 1.5)
    measure.lay_out_openshift(bench.scratch / "builtin", 2_000)
    builtin = bench.beside_copy(bench.scratch / "builtin", ["inventory.yml"])
    bench.against_copy("built-in playbook, 2,000 nodes, every name in NO_PROXY", builtin, 1.5)
    if ansible:
        for row in deploy_cost.rows(bench.binary, ansible.absolute(), bench.scratch / "deploy"):
            bench.row(*row)
        for row in in_place_cost.rows(bench.binary, ansible.absolute(), bench.scratch / "in-place"):
            bench.row(*row)
    return series


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release/noderender"))
    parser.add_argument("--ansible", type=Path, metavar="BIN_DIR", help="a virtualenv's bin/ with ansible and mitogen")
    parser.add_argument("--runs", type=int, default=5, help="each figure is the median of this many")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="also draw time against hosts")
    args = parser.parse_args()
    if not args.bin.is_file() or not shutil.which("cp"):
        sys.exit(f"{args.bin} and cp are needed; run `cargo build --release`")
    with tempfile.TemporaryDirectory(prefix="bench") as scratch:
        bench = Bench(args.bin.absolute(), Path(scratch), args.runs)
        series = run(bench, args.ansible)
    if args.chart:
        args.chart.write_text(chart.draw(series))
    return int(not bench.all_met)


if __name__ == "__main__":
    sys.exit(main())
