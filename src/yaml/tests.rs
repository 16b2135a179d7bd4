//! Reading and writing, against what PyYAML does under Ansible.
