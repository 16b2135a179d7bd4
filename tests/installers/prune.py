"""Cuts an installer down, in place, to the tasks that write some files and those that they depend on.

What is left is still the installer's own plays, roles, conditions and templates, in its own order.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

Task = dict[str, Any]

SECTIONS = ("pre_tasks", "tasks", "post_tasks")
INCLUDES = ("include", "include_tasks", "import_tasks", "import_playbook")
ROLE_INCLUDES = ("include_role", "import_role")
WRITERS = ("template", "copy", "lineinfile", "ini_file")
# They change how a task runs, not what it writes.
IDLE_KEYWORDS = ("notify", "environment", "serial", "static", "handlers", "rescue", "always", "no_log", "tags")
JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)


class Loader(yaml.CSafeLoader):
    """Reads Ansible's `!unsafe` as plain text."""


Loader.add_constructor("!unsafe", lambda _, node: node.value)


def load(path: Path) -> Any:
    return yaml.load(path.read_bytes(), Loader)


def names_in(value: object, is_expression: bool = False) -> set[str]:
    """Every word of the Jinja in a value. Attributes count too, since `hostvars[x].name` reads `name`."""
    if isinstance(value, dict):
        return {name for key, item in value.items() for name in names_in(item, key == "when")}
    if isinstance(value, list):
        return {name for item in value for name in names_in(item, is_expression)}
    code = str(value) if is_expression else " ".join(JINJA.findall(str(value)))
    return set(re.findall(r"[A-Za-z_]\w*", code))


def action(task: Task, modules: Iterable[str]) -> tuple[str, dict[str, Any]] | None:
    """The task's key and arguments, if it calls one of `modules`. A free-form argument is named `file`."""
    for key, args in task.items():
        if key.rpartition(".")[2] in modules:
            if isinstance(args, str):
                return key, dict(re.findall(r"(\w+)=((?:\{\{.*?\}\}|\S)+)", args)) or {"file": args.strip()}
            return key, args or {}
    return None


def matches(folders: Iterable[Path], name: str) -> list[Path]:
    """What a name could mean. A template in it stands for anything."""
    for folder in folders:
        found = list(folder.glob(JINJA.sub("*", name))) if JINJA.search(name) else [folder / name]
        if found := [path.resolve() for path in found if path.exists() and not name.startswith("/")]:
            return found
    return []


class Pruner:
    """`is_wanted` is given each destination as it is written. `stand_in` may keep a task by rewriting it."""

    def __init__(
        self,
        root: Path,
        is_wanted: Callable[[str], bool],
        stand_in: Callable[[Task], Task | None],
        given: Iterable[str],
    ) -> None:
        self.root, self.is_wanted, self.stand_in, self.given = root.resolve(), is_wanted, stand_in, set(given)
        self.sources: dict[Path, Any] = {}
        self.pruned: dict[Path, Any] = {}
        self.needed: set[str] = set()
        # What each variable's definitions read.
        self.reads: dict[str, set[str]] = defaultdict(set)
        # What the wanted tasks and their templates read directly.
        self.read_by_wanted: set[str] = set()
        # Names that tasks and `vars` set, which an inventory therefore cannot.
        self.internal: set[str] = set()
        self.registers: set[str] = set()
        self.other_destinations: set[str] = set()

    def run(self, playbooks: Iterable[Path]) -> None:
        before = None
        while before != self.needed:
            before, self.pruned = set(self.needed), {}
            for playbook in playbooks:
                self.file(playbook.resolve())
            self.needed = self.closure(self.needed)
        for path, content in self.pruned.items():
            path.write_text(yaml.dump(content, Dumper=yaml.CSafeDumper, sort_keys=False, width=10_000))

    def closure(self, names: set[str]) -> set[str]:
        found, pending = set(names), list(names)
        while pending:
            if (name := pending.pop()) not in self.given:
                pending += self.reads.get(name, set()) - found
                found |= self.reads.get(name, set())
        return found

    def source(self, path: Path) -> Any:
        if path not in self.sources:
            self.sources[path] = load(path)
        return self.sources[path]

    def define(self, variables: object, is_internal: bool = True) -> None:
        for name, value in variables.items() if isinstance(variables, dict) else ():
            self.reads[name] |= names_in(value)
            if is_internal and name not in names_in(value):
                self.internal.add(name)

    def file(self, path: Path) -> bool:
        """Whether anything is left of a playbook or a file of tasks."""
        if path not in self.pruned:
            self.pruned[path] = []
            self.pruned[path] = list(self.items(self.source(path), path))
        return bool(self.pruned[path])

    def items(self, items: list[Task] | None, path: Path) -> Iterator[Task]:
        for item in items or []:
            self.define(item.get("vars"))
            item = {key: value for key, value in item.items() if key not in IDLE_KEYWORDS}
            if kept := self.play(item, path) if "hosts" in item else self.task(item, path):
                keywords = {key: kept[key] for key in kept if key not in (*SECTIONS, "block", "roles", "vars")}
                self.needed |= names_in(keywords)
                yield kept

    def play(self, play: Task, path: Path) -> Task | None:
        sections = {name: list(self.items(play.get(name), path)) for name in SECTIONS}
        for name in play.get("vars_files", []):
            for found in matches([path.parent], name):
                self.define(self.source(found))
        roles = [self.role_entry(entry) for entry in play.get("roles") or []]
        if not any(roles) and not any(sections.values()):
            return None
        self.needed |= names_in(play["hosts"], is_expression=True)
        return play | sections | {"gather_facts": False}

    def role_entry(self, entry: str | Task) -> bool:
        entry = {"role": entry} if isinstance(entry, str) else entry
        self.define({name: value for name, value in entry.items() if name != "when"} | entry.get("vars", {}))
        has_tasks = self.role(entry.get("role") or entry["name"], "main")
        if has_tasks:
            self.needed |= names_in(entry.get("when", ""), is_expression=True)
        return has_tasks

    def role(self, name: str, tasks_from: str) -> bool:
        results: list[bool] = []
        roles = self.root / "roles"
        for role in matches([roles, *sorted(roles.iterdir())], name.removeprefix("../../../roles/")):
            for kind in ("defaults", "vars"):
                for path in [*role.glob(f"{kind}/main.y*ml"), *role.glob(f"{kind}/main/*.y*ml")]:
                    self.define(self.source(path), is_internal=kind == "vars")
            self.pruned.update({path.resolve(): [] for path in role.glob("handlers/main.y*ml")})
            for meta in role.glob("meta/main.y*ml"):
                results += map(self.role_entry, (self.source(meta) or {}).get("dependencies") or [])
            stem = JINJA.sub("*", re.sub(r"\.ya?ml$", "", tasks_from))
            results += [self.file(path.resolve()) for path in role.glob(f"tasks/{stem}.y*ml")]
        return any(results)

    def task(self, task: Task, path: Path) -> Task | None:
        folders = [path.parent, *(parent for parent in path.parents if parent.name == "tasks")]
        if "block" in task:
            block = list(self.items(task["block"], path))
            return task | {"block": block} if block else None
        if found := action(task, INCLUDES):
            return self.include(task, *found, folders)
        if found := action(task, ROLE_INCLUDES):
            role = found[1].get("name") or found[1]["role"]
            return task if self.role(role, found[1].get("tasks_from", "main")) else None
        if found := action(task, WRITERS):
            return self.writer(task, found[1], folders)
        if found := action(task, ["set_fact"]):
            facts = {name: value for name, value in found[1].items() if name not in self.given}
            self.define({name: [value, {"when": task.get("when", "")}] for name, value in facts.items()})
            facts = {name: value for name, value in facts.items() if name in self.needed}
            # The Ansible of the installers' time let every value be omitted.
            return task | {found[0]: facts | {"was_pruned": True}} if facts else None
        if found := action(task, ["include_vars"]):
            files = matches([folders[-1].parent / "vars", *folders], found[1].get("file", "/"))
            mappings = [self.source(file) for file in files if file.is_file()]
            variables = {name: each[name] for each in mappings if isinstance(each, dict) for name in each}
            self.define(variables)
            return task if self.needed & variables.keys() else None
        if action(task, ["add_host", "group_by"]):
            groups = set(re.findall(r"\boo_\w+|k8s_cluster", str(task)))
            return task if groups and ("group_by" in task or groups & self.needed) else None
        if (found := action(task, ["stat"])) and self.is_wanted(found[1].get("path", "")):
            return task
        if "register" in task:
            self.registers.add(task["register"])
        return self.stand_in(task)

    def include(self, task: Task, key: str, args: dict[str, Any], folders: list[Path]) -> Task | None:
        targets = [path for path in matches(folders, args.get("file", "/")) if path.is_file()]
        kept = [path for path in targets if self.file(path)]
        if not kept or key != "include":
            return task if kept else None
        first = self.pruned[kept[0]][0]
        is_dynamic = JINJA.search(args["file"]) or any(name.startswith("with_") for name in task)
        is_playbook = "hosts" in first or "import_playbook" in first
        modern = "import_playbook" if is_playbook else "include_tasks" if is_dynamic else "import_tasks"
        return {modern if name == key else name: value for name, value in task.items()}

    def writer(self, task: Task, args: dict[str, Any], folders: list[Path]) -> Task | None:
        destination = str(args.get("dest") or args.get("path"))
        if not self.is_wanted(destination):
            self.other_destinations.add(destination)
            self.registers |= {task["register"]} if "register" in task else set()
            return None
        templates = matches([folders[-1].parent / "templates"], args["src"]) if "src" in args else []
        read = names_in([task, *(path.read_text() for path in templates if path.is_file())])
        self.read_by_wanted |= read
        self.needed |= read
        return task
