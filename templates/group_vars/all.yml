# Put before every path, to try the playbook in a scratch directory. Nothing is restarted unless it is empty.
noderender_root: ""
