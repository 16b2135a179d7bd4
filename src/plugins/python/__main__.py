"""Runs a project's Ansible plugins for noderender, which starts it with a socket as its standard input."""

import atexit
import os
import shutil
import sys

# noderender writes this program to a private directory, which also takes every temporary file.
SCRATCH = os.path.dirname(os.path.abspath(__file__))


def main() -> None:
    atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
    os.environ["ANSIBLE_LOCAL_TEMP"] = SCRATCH
    # Plugins and variables may call each other as deeply as noderender lets variables nest.
    sys.setrecursionlimit(6000)

    from side_process import channel, revision

    if "NODERENDER_COPY" in os.environ:
        revision.enter(os.environ.pop("NODERENDER_WORK_TREE"), os.environ.pop("NODERENDER_COPY"))
    channel.connect()
    from side_process import actions, loading, templar, templating, vars_plugins

    loading.start(playbook_dirs=sys.argv[1:])
    templar.replace_ansibles_templar()
    channel.serve(
        {
            "find": loading.find,
            "filter": templating.call_filter,
            "test": templating.call_test,
            "lookup": templating.call_lookup,
            "action": actions.call_action,
            "vars": vars_plugins.call_all,
        },
        loading.add_directories,
    )


if __name__ == "__main__":
    main()
