#!/usr/bin/python
"""Written by noderender. The module that carries out a host's plan; its action plugin gives it the parcel."""

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.noderender.deploy import deploy
from ansible.module_utils.noderender.labels import serve

if __name__ == "__main__":
    serve(AnsibleModule, deploy)
