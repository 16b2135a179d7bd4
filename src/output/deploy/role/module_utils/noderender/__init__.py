"""Carries out a host's plan. It needs nothing of Ansible, and runs on Python 2.7 and on 3.6 or later.

On the controller, `tree` reads the plan and `rollout` follows the host through the tasks of `deploy.yml`.
On the host, `tasks` does file tasks one after another, and `deploy` keeps the record around that.

Paths and file contents are bytes. A path starts at the host's root, which `noderender_root` may have moved.
"""
