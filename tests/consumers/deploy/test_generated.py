"""Properties of seeded playbooks on seeded hosts. `SEEDS` sets how many."""

from __future__ import unicode_literals

import json
import os

import generated
from generated import Dice
from harness import Case, contents

SEEDS = range(int(os.environ.get("SEEDS", "60")))


class Generated(Case):
    def render_tasks(self, tasks, arguments=""):
        tasks = [dict(task, ignore_errors=True) for task in tasks] + [{"debug": {}}]
        self.write("site.yml", json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}], indent=1))
        self.noderender("hosts --playbook site.yml -o out --name p " + arguments)

    def test_an_edit_on_the_host_gives_what_it_gives_in_a_render_over_a_base(self):
        """The render's edits are held to Ansible's by the conformance cases."""
        tasks = []
        for seed in SEEDS:
            dice = Dice(seed)
            for number in range(5):
                path = "/etc/%d-%d" % (seed, number)
                self.write("root" + path, generated.text(dice))
                for module, arguments in [generated.edit(dice) for _ in range(3)]:
                    tasks.append({module: dict(arguments, path=path)})
        self.render_tasks(tasks, "--base root")
        expected = contents(self.path("out/n1/etc"))
        self.render_tasks(tasks)
        self.deploy()
        self.assertEqual(self.etc(), expected)

    def test_after_any_run_of_deploys_an_empty_playbook_gives_the_host_its_own_text_back(self):
        def adds(task):
            ((module, arguments),) = task.items()
            is_deletion = arguments.get("state") == "absent" or "" in (arguments.get("replace"), arguments.get("block"))
            return not (is_deletion or "force" in arguments or module == "file" or "src" in arguments)

        for seed in SEEDS:
            generated.lay_out_host(Dice(seed), self.path("root/etc/%d" % seed))
        before, dice = self.etc(), Dice(1)
        tasks, history = [], []
        for _ in range(4):
            tasks = [task for task in tasks if dice.one_in(2)]
            tasks += filter(adds, (generated.task(dice, "/etc/%d" % seed) for seed in SEEDS for _ in range(4)))
            self.render_tasks(tasks)
            self.deploy()
            history += tasks + ["deploy"]
        self.render_tasks([])
        self.assert_notes(self.deploy())
        found = self.etc()
        # An edit that changes no line may still end the last one, or change the endings.
        lines = [dict((path, text.splitlines()) for path, text in each.items()) for each in (before, found)]
        differing = [path for path in set(before) | set(found) if lines[0].get(path) != lines[1].get(path)]
        for path in sorted(differing)[:1]:
            tasks = [str(task) for task in history if task == "deploy" or "/etc/%s/" % path.split("/")[0] in str(task)]
            self.fail("%s was %r and is %r after\n%s" % (path, before.get(path), found.get(path), "\n".join(tasks)))
