"""Carries out one host's plan. It needs nothing of Ansible, and runs on Python 2.7 and on 3.6 or later.

`tree` reads the plan on the controller, and `deploy` is the way in on the host. All changes are first made to a
picture of the host in memory, so a refusal leaves the host as it was, and a check sees what a real run would do.

Paths and file contents are bytes. A path starts at the host's root, which `noderender_root` may have moved.
"""
