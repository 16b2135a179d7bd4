#!/usr/bin/env python3
"""Render every template of the roles under a directory with Ansible and with noderender, and compare the bytes.

A template gets its role's defaults and variables, and this machine's facts. None of the roles' tasks is run.
noderender is told to imitate the release that is installed.
The exit status is 1 if noderender wrote a file that Ansible would not.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
HOST = "node1"
# Ansible would run a program, reach the network or write a file for these.
OUTSIDE = re.compile(r"""\b(lookup|query|q)\(\s*['"]([\w.]+\.)?(pipe|lines|url|dig\w*|dnstxt|password\w*)['"]""")


@dataclass
class Template:
    number: int
    path: Path
    variable_files: list[Path]

    def task(self) -> dict[str, object]:
        return {"template": {"src": str(self.path), "dest": f"{{{{ corpus_out }}}}/{self.number}"}}


def variable_files(role: Path) -> list[Path]:
    patterns = [f"{kind}/{name}" for kind in ("defaults", "vars") for name in ("main.y*ml", "main/*.y*ml")]
    return [path for pattern in patterns for path in sorted(role.glob(pattern))]


def find_templates(root: Path, shared_roles: list[Path]) -> list[Template]:
    shared = [path for role in shared_roles for path in variable_files(role.absolute())]
    found: list[Template] = []
    for folder in sorted(root.glob("**/templates")):
        if any((folder.parent / part).is_dir() for part in ("tasks", "defaults")):
            paths = [path for path in sorted(folder.rglob("*")) if path.is_file()]
            if not any(OUTSIDE.search(path.read_text(errors="replace")) for path in paths):
                files = shared + variable_files(folder.parent)
                found += [Template(number, path, files) for number, path in enumerate(paths, len(found))]
    return found


def outside_variables(templates: list[Template]) -> dict[str, str]:
    """Makes undefined each variable whose value Ansible must not evaluate."""
    texts = [path.read_text() for path in {path for template in templates for path in template.variable_files}]
    definitions = [part for text in texts for part in re.split(r"^(?=\w+:)", text, flags=re.MULTILINE)]
    return {part.split(":")[0]: "{{ undef() }}" for part in definitions if OUTSIDE.search(part) and part[0].isalnum()}


def write_playbook(path: Path, templates: list[Template], **keywords: object) -> None:
    files = [str(file) for file in templates[0].variable_files]
    tasks = [template.task() for template in templates]
    path.write_text(
        json.dumps([{"hosts": HOST, "gather_facts": False, "vars_files": files, "tasks": tasks} | keywords])
    )


def run(command: list[str | Path], scratch: Path) -> subprocess.CompletedProcess[str]:
    env = {"PATH": os.environ["PATH"], "HOME": str(scratch), "LC_ALL": "C.UTF-8", "ANSIBLE_PIPELINING": "1"}
    env |= {"ANSIBLE_CACHE_PLUGIN": "jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION": str(scratch / "facts")}
    return subprocess.run(command, cwd=scratch, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def render_with_ansible(ansible: Path, templates: list[Template], common: list[str], scratch: Path) -> None:
    (scratch / "ansible").mkdir()
    gathered = run(
        [ansible / "ansible", HOST, *common, "-m", "setup", "-a", "gather_subset=min,network,hardware"], scratch
    )
    if gathered.returncode:
        sys.exit(gathered.stdout + gathered.stderr)
    roles: dict[tuple[Path, ...], list[Template]] = {}
    for template in templates:
        roles.setdefault(tuple(template.variable_files), []).append(template)

    for role in roles.values():
        playbook = scratch / f"role{role[0].number}.yml"
        write_playbook(playbook, role, ignore_errors=True)
        run([ansible / "ansible-playbook", playbook, *common, "-e", f"corpus_out={scratch}/ansible"], scratch)


def judge(binary: Path, template: Template, common: list[str], scratch: Path) -> tuple[str, str]:
    """The verdict, and what explains it."""
    write_playbook(scratch / "one.yml", [template])
    arguments = ["--playbook", "one.yml", "--facts", "facts", "-e", "corpus_out=", "-o", "out"]
    done = run([binary, *common, *arguments], scratch)
    theirs = scratch / "ansible" / str(template.number)
    if done.returncode:
        reason = next((line for line in done.stderr.splitlines() if line.startswith("error")), done.stderr)
        return ("refused", reason) if theirs.exists() else ("both fail", "")
    if not theirs.exists():
        return "only Ansible fails", f"number {template.number}"
    is_same = theirs.read_bytes() == (scratch / "out" / HOST / str(template.number)).read_bytes()
    return ("identical", "") if is_same else ("different", f"number {template.number}")


def installed_version(ansible: Path) -> str:
    question = "from ansible.release import __version__; print(__version__)"
    return subprocess.check_output([ansible / "python", "-c", question], text=True).strip()


def compare(args: argparse.Namespace, scratch: Path) -> Counter[str]:
    templates = find_templates(args.root.absolute(), args.shared_role)
    connection = {"ansible_connection": "local", "ansible_python_interpreter": str(args.ansible.absolute() / "python")}
    (scratch / "extra.json").write_text(json.dumps(outside_variables(templates) | connection))
    common = ["-i", str(HERE.absolute() / "inventory.yml"), "-e", "@extra.json"]
    if not (scratch / "ansible").exists():
        render_with_ansible(args.ansible.absolute(), templates, common, scratch)
    common += ["--ansible-version", installed_version(args.ansible)]
    verdicts: Counter[str] = Counter()
    for template in templates:
        verdict, reason = judge(args.bin.absolute(), template, common, scratch)
        verdicts[verdict] += 1
        if reason:
            print(f"{verdict}: {template.path.relative_to(args.root.absolute())}: {reason}")
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ansible", type=Path, help="the bin directory of a virtualenv with Ansible")
    parser.add_argument("root", type=Path, help="a directory with roles at any depth")
    parser.add_argument("--shared-role", type=Path, action="append", default=[], help="a role whose variables all get")
    parser.add_argument("--bin", type=Path, default=Path("target/release/noderender"))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep Ansible's files here, for the next run to use")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="corpus") as temporary:
        scratch = (args.keep or Path(temporary)).absolute()
        scratch.mkdir(exist_ok=True)
        verdicts = compare(args, scratch)
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return int(verdicts["different"] + verdicts["only Ansible fails"] > 0)


if __name__ == "__main__":
    sys.exit(main())
