"""Seeded playbooks, and seeded hosts for them to meet."""

from __future__ import unicode_literals

import os

FILES = ["a", "b.ini", "d/c", "d/e/f", "n/new"]
DIRECTORIES = ["d", "d/e", "n", "n/m/o"]
LINES = ["A=0", "A=1", "#A=2", "B=1", "own", "", "[s]", "[t]", "k = 1", "k=2", ";k = 3", " j", "# BEGIN M", "# END M"]
MODES = ["0600", "0644", "0755", "2775", "u+x", "go-r", "u=rwX,g=rX,o=", "a+w", "+x", "g=u"]


class Dice(object):
    """Python's own generator chooses differently from one release to the next."""

    def __init__(self, seed):
        self.state = seed * 2654435761 + 1

    def below(self, bound):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % bound

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def one_in(self, count):
        return self.below(count) == 0

    def some(self, odds, **choices):
        return dict((name, self.pick(choices[name])) for name in sorted(choices) if self.one_in(odds))


def text(dice):
    ending = "\r\n" if dice.one_in(10) else "\n"
    whole = "".join(dice.pick(LINES) + ending for _ in range(dice.below(7)))
    return whole.rstrip("\r\n") if dice.one_in(5) else whole


def edit(dice):
    """A module and its arguments, but for the path."""
    anchor = dice.some(3, **{dice.pick([str("insertafter"), str("insertbefore")]): ["^B", "own", "^.s", "BOF", "^A"]})
    kind = dice.below(9)
    if kind < 3:
        finder = dice.pick([{}, {"regexp": "^#?A="}, {"regexp": "^k"}, {"search_string": "=1"}])
        arguments = dict(anchor, line=dice.pick(["A=1", "A=9", "B=1", "new"]), **dice.some(4, firstmatch=[True]))
        return "lineinfile", dict(arguments, **dict(finder, **dice.some(2, create=[True])))
    if kind == 3:
        backrefs = {"regexp": "^A=(.)$", "line": "A=\\1\\1", "backrefs": True}
        return "lineinfile", dice.pick(
            [backrefs, {"regexp": "^A", "state": "absent"}, {"line": "own", "state": "absent"}]
        )
    if kind == 4:
        if anchor.get("insertafter") == "BOF":
            anchor = {}
        options = dice.some(4, state=["absent"], prepend_newline=[True], append_newline=[True])
        block = dice.pick(["one", "one\ntwo\n", "A=1\nown", ""])
        return "blockinfile", dict(anchor, marker="# {mark} M", block=block, create=dice.one_in(2), **options)
    if kind == 5:
        change = dice.pick([("^A=(.)", "C=\\1"), ("own", "ours"), ("1$", "5"), ("^B.*\n", "")])
        return "replace", dict(dice.some(4, after=["own"], before=["k"]), regexp=change[0], replace=change[1])
    arguments = dice.some(4, exclusive=[False], no_extra_spaces=[True], ignore_spaces=[True], follow=[True])
    arguments.update(dice.some(8, modify_inactive_option=[False], state=["absent"], allow_no_value=[True]))
    arguments.update(dice.pick([{"value": "1"}, {"value": "7"}, {"values": ["2", "8"]}]))
    arguments.update(dice.some(8, section_has_values=[[{"option": "k", "value": "1"}]]))
    return "community.general.ini_file", dict(arguments, section=dice.pick("ssstu"), option=dice.pick("kkj"))


def task(dice, top):
    """One task on paths beneath `top`."""
    attributes = dice.some(4, mode=MODES)
    attributes.update(dice.some(8, owner=["nobody", "1"], group=["2"]) if os.geteuid() == 0 else {})
    path, kind = top + "/" + dice.pick(FILES), dice.below(16)
    if kind < 4:
        source = dice.pick([{"content": text(dice) + "x"}, {"content": "A=1\n"}, {"src": "source"}])
        if "src" in source and dice.one_in(2):
            path = top + "/" + dice.pick(DIRECTORIES) + dice.pick(["", "/"])
        options = dice.some(4, force=[False], follow=[True])
        return {"copy": dict(attributes, dest=path, **dict(source, **options))}
    if kind < 10:
        module, arguments = edit(dice)
        return {module: dict(attributes, path=path, **arguments)}
    if kind < 12:
        options = dice.some(3, recurse=[True])
        return {"file": dict(attributes, path=top + "/" + dice.pick(DIRECTORIES), state="directory", **options)}
    if kind == 12:
        return {"file": {"path": top + "/" + dice.pick(FILES + DIRECTORIES), "state": "absent"}}
    if kind == 13:
        target = os.path.relpath(
            top + "/" + dice.pick([it for it in FILES if not path.endswith(it)]), os.path.dirname(path)
        )
        return {"file": dict(dice.some(2, force=[True]), path=path, src=target, state="link")}
    options = dice.some(4, follow=[False])
    return {"file": dict(attributes or {"mode": "0640"}, path=path, **dict(options, **dice.some(2, state=["touch"])))}


def lay_out_host(dice, top):
    """Files, links and directories at the paths that tasks use."""
    os.makedirs(os.path.join(top, "elsewhere"))
    os.makedirs(os.path.join(top, "d"))
    if dice.one_in(6):
        os.chmod(os.path.join(top, "d"), 0o2750)
    if dice.one_in(4):
        os.symlink("../elsewhere", os.path.join(top, "d/e"))
    elif not dice.one_in(5):
        os.mkdir(os.path.join(top, "d/e"))
    for number, name in enumerate(FILES):
        place = os.path.join(top, name)
        if dice.one_in(4) or not os.path.isdir(os.path.dirname(place)):
            continue
        if dice.one_in(4):
            target = os.path.join(top, "elsewhere", "target%d" % number)
            os.symlink(os.path.relpath(target, os.path.realpath(os.path.dirname(place))), place)
            place = target
        with open(place, "wb") as stream:
            stream.write(text(dice).encode("utf-8"))
        os.chmod(place, dice.pick([0o644, 0o600, 0o755, 0o664]))
        if dice.one_in(4) and os.geteuid() == 0:
            os.chown(place, 3, 4)


def on_host(dice, hosts):
    return "inventory_hostname %s '%s'" % (dice.pick(["==", "!=", "!="]), dice.pick(hosts))


def handlers(dice, top, hosts):
    """Four that answer to `h0` and so on, in some order. Their units are named after the host."""
    names, made = ["h0", "h1", "h2", "h3"], []
    while names:
        name = names.pop(dice.below(len(names)))
        unit = {"name": name + "-{{ inventory_hostname }}", "state": dice.pick(["restarted", "reloaded", "stopped"])}
        handler = {"systemd": dict(unit, **dice.some(6, daemon_reload=[True], scope=["user"]))}
        handler = {"command": "touch %s/by-%s" % (top, name)} if dice.one_in(30) else handler
        handler.update(dice.some(3, listen=["topic"]), name=name)
        handler.update(dice.some(6, when=[on_host(dice, hosts)], ignore_errors=[True]))
        made.append(dict(handler, **dice.some(8, notify=names[:1] or [[]])))
    made[0]["listen"] = "topic"
    return made


def other_tasks(dice, top, hosts):
    """Guards, reads and modules that a render does not run. Only the first few can be deployed."""
    look = {"stat": {"path": top + "/a"}, "register": "look"}
    return dice.pick([
        [{"meta": "flush_handlers"}],
        [{"meta": "flush_handlers"}],
        [{"meta": "end_host", "when": "inventory_hostname == '%s'" % dice.pick(hosts)}],
        [{"assert": {"that": "inventory_hostname is defined"}}],
        [{"fail": {}, "when": "inventory_hostname == 'nobody'"}],
        [dict(task(dice, top), delegate_to=dice.pick(hosts), ignore_errors=True)],
        [dict(task(dice, top), changed_when=dice.one_in(2), notify="h0")],
        [{"copy": {"dest": top + "/d/{{ item }}", "content": "x"}, "loop": ["one", "no/two", "three"]}],
        [look, {"assert": {"that": "look.stat.exists"}}],
        [look, dict(task(dice, top), when="not look.stat.exists")],
        [{"command": "touch %s/by-command" % top}],
        [{"block": [task(dice, top)], "rescue": [task(dice, top)]}],
        [dict(task(dice, top), run_once=True)],
    ])  # fmt: skip


def play(dice, top, hosts):
    def some_task():
        notify = dice.some(1, notify=["h0", "h1", "h2", ["h3", "h1"], "topic", []])
        made = dict(task(dice, top), **dict(notify, **dice.some(6, when=[on_host(dice, hosts)])))
        if "copy" in made and dice.one_in(4):
            made["copy"]["validate"] = "test -e %s/a -a -e %%s" % top
        return dict(made, **dice.some(2, ignore_errors=[True]))

    made = {"hosts": dice.pick(["all", "all", ":".join(hosts[::-1]), dice.pick(hosts)]), "gather_facts": False}
    made.update(dice.some(2, serial=[1, 1, 2, "50%", [1, 2]]), handlers=handlers(dice, top, hosts))
    made.update(dice.some(6, any_errors_fatal=[True], max_fail_percentage=[0, 40], force_handlers=[True]))
    made.update(dice.some(8, order=["reverse_sorted"], throttle=[1]))
    made["tasks"] = [some_task() for _ in range(1 + dice.below(3))]
    at = dice.below(len(made["tasks"]) + 1)
    made["tasks"][at:at] = other_tasks(dice, top, hosts) if dice.one_in(3) else []
    made.update((section, [some_task()]) for section in ("pre_tasks", "post_tasks") if dice.one_in(6))
    return made


def playbook(dice, top, hosts):
    """`top` may name the host by a variable."""
    return [play(dice, top, hosts) for _ in range(dice.pick([1, 1, 2]))]
