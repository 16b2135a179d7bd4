#!/usr/bin/env python3
"""Compare the built-in playbook's files with what an installer's own tasks and templates write.

CHECKOUT is a clone of openshift-ansible or kubespray, with its tags. For each release, the installer's playbook is cut
down to what bears on our files, and noderender evaluates it for each case of openshift.yml or kubespray.yml:

  groups, vars   the cluster that every case starts from
  cases          each may replace `groups`, and add `vars` (null unsets one), `host_vars` and gathered `facts`
  unvaried       patterns of variables that the installer's tasks read, but that no case needs to set
  departures     differences that are meant: a pattern of the `difference` as it is printed, perhaps patterns of
                 `releases` and `cases`, and words that book/src/departures.md `says` about it

The exit status is 1 for any other difference, for a variable that no case sets, for a sysconfig file or drop-in that
the book does not name, and for a departure that the book does not explain.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from facts_module import Facts
from prune import JINJA, load
from sides import Case, Files, Kubespray, OpenShift, RenderError, render, unpack

HERE = Path(__file__).parent
BOOK = HERE.parent.parent / "book/src"
OPENSHIFT_RELEASES = [f"3.{minor}" for minor in range(2, 12)]
KUBESPRAY_RELEASES = 5

# What differs, in words that are the same for every host and case, and an example.
Difference = tuple[str, str]


def releases(checkout: Path) -> tuple[str, dict[str, str]]:
    """The installer, and the last tag of each of its releases."""
    command = ["git", "-C", str(checkout), "tag", "--sort=version:refname"]
    tags = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    last = {found[1]: tag for tag in tags if (found := re.match(r"openshift-ansible-(3\.\d+)\.", tag))}
    if last:
        return "openshift", {release: last[release] for release in OPENSHIFT_RELEASES}
    last = {found[1]: tag for tag in tags if (found := re.fullmatch(r"(v2\.\d+)\.\d+", tag))}
    if not last:
        sys.exit(f"{checkout} has the tags of neither openshift-ansible nor kubespray")
    return "kubespray", dict(list(last.items())[-KUBESPRAY_RELEASES:]) | {"HEAD": "HEAD"}


def controller_flags(path: str, text: str) -> list[str]:
    if path.endswith("/controller-manager"):
        return [flag.removeprefix("--") for flag in shlex.split(text.partition("=")[2])[0].split()]
    flags = yaml.safe_load(text)["controllerManager"]["extraArgs"]
    pairs = flags.items() if isinstance(flags, dict) else [(flag["name"], flag["value"]) for flag in flags]
    # kubeadm turns the first on for a cluster with a pod network. The second is on by default.
    defaults = {"allocate-node-cidrs": str("cluster-cidr" in dict(pairs)).lower(), "configure-cloud-routes": "true"}
    return [f"{name}={value}" for name, value in (defaults | dict(pairs)).items()]


def settings(path: str, text: str) -> dict[str, str]:
    """What a file sets, whatever its quotes, comments and spacing."""
    lines = controller_flags(path, text) if "/kubernetes/" in path else text.splitlines()
    found = {}
    for line in (line.strip() for line in lines if line.strip() and not line.startswith("#")):
        is_list = line.startswith("Environment=")
        for setting in shlex.split(line.removeprefix("Environment=")) if is_list else [line]:
            name, value = (re.split(r"\s*[=:]\s*", setting, maxsplit=1) + [""])[:2]
            found[name] = " ".join(" ".join(shlex.split(value)).split())
    return found


def value_differences(name: str, theirs: str, ours: str) -> Iterator[Difference]:
    if name.endswith("NO_PROXY"):
        their_entries, our_entries = set(filter(None, map(str.strip, theirs.split(",")))), set(ours.split(","))
        yield from ((f"{name} lacks {entry}", theirs) for entry in their_entries - our_entries)
        yield from ((f"{name} adds {entry}", theirs) for entry in our_entries - their_entries)
    elif sorted(theirs.split()) != sorted(ours.split()) if name.endswith("_REGISTRY") else theirs != ours:
        yield f"{name} differs", f"{ours!r}, not {theirs!r}"


def file_differences(theirs: Files, ours: Files) -> Iterator[Difference]:
    theirs = {
        (host, path.replace("kubeadm-config.yaml", "controller-manager")): text for (host, path), text in theirs.items()
    }
    for host, path in sorted(theirs.keys() | ours.keys()):
        place = f"{host} {path}"
        if path.endswith("controller-manager-config.yaml"):
            continue
        their_path = path.replace("controller-manager", "kubeadm-config.yaml")
        their = settings(their_path, theirs[host, path]) if (host, path) in theirs else {}
        our = settings(path, ours[host, path]) if (host, path) in ours else {}
        if bool(their) != bool(our):
            yield f"{place}: {'we lack' if their else 'we add'} the file", str(their or our)
            continue
        yield from ((f"{place}: we lack {name}", their[name]) for name in their.keys() - our.keys())
        yield from ((f"{place}: we add {name}", our[name]) for name in our.keys() - their.keys())
        for name in their.keys() & our.keys():
            yield from ((f"{place}: {what}", how) for what, how in value_differences(name, their[name], our[name]))


def fact_differences(theirs: Facts, ours: Facts) -> Iterator[Difference]:
    def comparable(name: str, value: object) -> str:
        text = json.dumps(sorted(value) if isinstance(value, list) and "hostnames" in name else value, sort_keys=True)
        # The files show where the generated NO_PROXY differs.
        return re.sub(r'"[^"]*\.cluster\.local,[^"]*"', "NO_PROXY", text).strip('"')

    for role, facts in theirs.items():
        for name, value in facts.items():
            if name not in ours.get(role, {}):
                yield f"we lack openshift.{role}.{name}", str(value)
            elif comparable(name, value) != comparable(name, ours[role][name]):
                yield f"openshift.{role}.{name} differs", f"{ours[role][name]!r}, not {value!r}"


def case_differences(installer: OpenShift | Kubespray, release: str, case: Case, binary: Path) -> Iterator[Difference]:
    try:
        theirs = installer.files(case)
    except RenderError as error:
        yield f"the installer fails: {str(error).splitlines()[0]}", str(error)
        return
    facts = {host: json.loads(theirs.pop((host, "/facts"))) for host in case.hosts() if (host, "/facts") in theirs}
    try:
        yield from file_differences(theirs, render(binary, case, installer.variables))
        if isinstance(installer, OpenShift) and release == OPENSHIFT_RELEASES[-1]:
            ours = render(binary, case, installer.variables, "--profile", "openshift", "--playbook", HERE / "facts.yml")
            for host in facts:
                found = fact_differences(installer.only_read(facts[host]), json.loads(ours[host, "/facts"]))
                yield from ((f"{host}: {what}", how) for what, how in found)
    except RenderError as error:
        yield f"we fail: {str(error).splitlines()[0]}", str(error)


def unexplained(installer: OpenShift | Kubespray, spec: dict[str, Any]) -> Iterator[Difference]:
    pruner, varied = installer.pruner, set(re.findall(r"\w+", str([spec["vars"], spec["cases"], installer.variables])))
    for name in sorted(installer.variables_read() - pruner.internal - pruner.registers - varied):
        is_variable = name in pruner.reads or re.match("openshift_|osm_|docker_", name)
        if is_variable and not any(re.fullmatch(pattern, name) for pattern in spec["unvaried"]):
            yield f"no case sets {name}", ""
    book = (BOOK / "departures.md").read_text()
    for path in sorted(pruner.other_destinations):
        name = JINJA.sub("", path).rpartition("/")[2]
        if re.search(r"/etc/sysconfig/|\.service\.d/|systemd_dir", path) and name not in book:
            yield f"the book does not name {path}", ""


def is_meant(departure: dict[str, str], what: str, release: str, case: str) -> bool:
    subjects = {"difference": what, "releases": release, "cases": case}
    return all(re.fullmatch(departure.get(key, ".*"), subject) for key, subject in subjects.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--bin", type=Path, default=Path("target/release/noderender"), help="the program to judge")
    parser.add_argument("--evaluator", type=Path, help="another build, to evaluate the installer's side")
    parser.add_argument("--releases", default=".*", metavar="PATTERN")
    parser.add_argument("--cases", default=".*", metavar="PATTERN")
    args = parser.parse_args()
    name, tags = releases(args.checkout)
    spec = load(HERE / f"{name}.yml")
    cases = [
        Case(**{"groups": spec["groups"]} | it | {"vars": spec["vars"] | it.get("vars", {})}) for it in spec["cases"]
    ]

    found: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    runs = meant = 0
    for release, tag in tags.items():
        if not re.fullmatch(args.releases, release):
            continue
        with tempfile.TemporaryDirectory() as root:
            unpack(args.checkout, tag, Path(root))
            side = OpenShift if name == "openshift" else Kubespray
            installer = side(Path(root), release, (args.evaluator or args.bin).absolute())
            differences = [("", *it) for it in unexplained(installer, spec)]
            for case in cases:
                if re.fullmatch(case.releases, release) and re.fullmatch(args.cases, case.name):
                    runs += 1
                    differences += [
                        (case.name, *it) for it in case_differences(installer, release, case, args.bin.absolute())
                    ]
        for case_name, what, example in differences:
            if any(is_meant(departure, what, release, case_name) for departure in spec["departures"]):
                meant += 1
            else:
                found[what].append((release, case_name, example))

    book = " ".join((BOOK / "departures.md").read_text().split())
    for departure in spec["departures"]:
        if departure["says"] not in book:
            found[f"the book does not say {departure['says']!r}"].append(("", "", ""))
    for what, places in sorted(found.items()):
        in_releases, in_cases = (", ".join(dict.fromkeys(place[at] for place in places)) for at in (0, 1))
        print(f"{what}\n    in {in_releases}: {in_cases}\n    {places[0][2]}")
    print(f"{runs} clusters compared: {meant} differences are departures, and {len(found)} kinds are not")
    return int(bool(found) or not runs)


if __name__ == "__main__":
    sys.exit(main())
