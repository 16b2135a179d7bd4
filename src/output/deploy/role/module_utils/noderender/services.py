"""Reloads systemd, and restarts the services whose files changed."""

from __future__ import unicode_literals

from .disk import run

RELOAD = "daemon-reload"
# What `systemctl restart` exits with for a unit that is not installed.
NOT_INSTALLED = 5


class Services(object):
    def __init__(self):
        # type: () -> None
        self.done = []  # type: list[str]
        self.absent = []  # type: list[str]
        self.failed = []  # type: list[str]
        self.faults = []  # type: list[str]

    def carry_out(self, due):
        # type: (list[str]) -> None
        """One that fails does not hold up the others, but none is restarted with a unit file that is out of date."""
        if RELOAD in due and not self.systemctl(RELOAD, [RELOAD]):
            self.failed = list(due)
            return
        for unit in (each for each in due if each != RELOAD):
            state = run([b"systemctl", b"show", unit.encode("utf-8"), b"--property=LoadState"])[1].splitlines()
            if "LoadState=not-found" in state or "LoadState=masked" in state:
                self.absent.append(unit)
            else:
                self.systemctl(unit, ["restart", unit])

    def systemctl(self, name, arguments):
        # type: (str, list[str]) -> bool
        status, output = run([b"systemctl"] + [each.encode("utf-8") for each in arguments])
        if status == 0:
            self.done.append(name)
        elif status == NOT_INSTALLED and name != RELOAD:
            self.absent.append(name)
        else:
            self.failed.append(name)
            self.faults.append("`systemctl %s` failed, and stays due: %s" % (" ".join(arguments), output))
        return status == 0
