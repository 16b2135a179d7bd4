# Written by noderender. It puts the files of this directory on their hosts:
#
#   ansible-playbook -i INVENTORY --become deploy.yml [--check --diff]
#
#   -e noderender_restart=false   leave systemd alone
#   -e noderender_root=DIR        work beneath DIR instead of /
#   -e noderender_record=PATH     where a host keeps the list of what is managed
#
# All rendered text comes in through lookups, so Ansible never templates it again.
- name: Deploy the rendered files
  hosts: all:localhost
  gather_facts: false
  vars:
    nr_root: "{{ noderender_root | default('') | regex_replace('/+$', '') }}"
    nr_restart: "{{ noderender_restart | default(true) | bool }}"
    nr_record: "{{ nr_root }}{{ noderender_record | default('/var/lib/noderender/' ~ nr_host.playbook ~ '.json') }}"
    # What a path is given. Without a mode a host keeps its own, unless the file holds a secret.
    nr_path: "{{ nr_host.paths[item.path] | default({}) }}"
    nr_mode: >-
      {{ nr_path.chmod if 'chmod' in nr_path
         else nr_path.mode if 'secret_lines' in nr_path and (nr_path.kind == 'file' or not nr_found[item.path].exists)
         else omit }}
    nr_changed: >-
      {{ nr_earlier | default([])
         + [nr_removed, nr_directories, nr_recursed, nr_copied, nr_linked, nr_touched, nr_lines, nr_blocks, nr_replaced, nr_options, nr_attributed]
         | select('defined') | map(attribute='results', default=[]) | flatten(levels=1)
         | selectattr('changed', 'defined') | selectattr('changed') | map(attribute='item.path') | list }}

  tasks:
    - name: Read the manifest
      vars:
        nr_manifest: "{{ lookup('ansible.builtin.file', playbook_dir ~ '/manifest.json') | from_json }}"
      ansible.builtin.set_fact:
        nr_host: "{{ nr_manifest.hosts[inventory_hostname] | default({}) }}"
        nr_redacted: "{{ nr_manifest.redacted | default(false) }}"

    - name: Refuse a tree that is redacted or half written
      ansible.builtin.assert:
        that:
          - not nr_redacted
          - (playbook_dir ~ '/.noderender-incomplete') is not exists
        fail_msg: Render this directory again, without --redact.
        quiet: true

    - name: Leave alone the hosts that were not rendered
      ansible.builtin.meta: end_host
      when: nr_host | length == 0

    - name: Look for the record of earlier deploys
      ansible.builtin.stat:
        path: "{{ nr_record }}"
      register: nr_record_file

    - name: Read the record
      ansible.builtin.slurp:
        src: "{{ nr_record }}"
      register: nr_record_text
      when: nr_record_file.stat.exists
      no_log: true

    - name: List what was managed, and what is now
      ansible.builtin.set_fact:
        nr_old: "{{ nr_record_text.content | b64decode | from_json if nr_record_file.stat.exists else {'paths': {}, 'pending': []} }}"
        nr_new: >-
          {%- set edited = nr_host.paths.values() | selectattr('edits', 'defined') | list -%}
          {%- set edits = lookup('ansible.builtin.file', playbook_dir ~ '/.edits/edits.json') | from_json if edited else {} -%}
          {%- set new = {} -%}
          {%- for path, it in nr_host.paths.items() if it.kind != 'undecided' -%}
            {%- set _ = new.update({path: {
              'kind': it.kind, 'when': it.get('when', 'always'), 'restart': it.get('restart', []),
              'secret': 'secret_lines' in it, 'edits': it.get('edits', []) | map('extract', edits) | list}}) -%}
          {%- endfor -%}
          {{ new }}
      no_log: true

    - name: Look at the paths
      ansible.builtin.stat:
        path: "{{ nr_root }}{{ item }}"
        get_checksum: false
        get_mime: false
        get_attributes: false
      loop: "{{ (nr_new | list + nr_old.paths | list) | unique(case_sensitive=true) }}"
      register: nr_stats
      # A file lies where a directory is about to be.
      failed_when: "'stat' not in nr_stats and 'Not a directory' not in nr_stats.msg | default('')"

    - name: Index what was found
      ansible.builtin.set_fact:
        nr_found: >-
          {%- set found = {} -%}
          {%- for it in nr_stats.results -%}
            {%- set stat = it.get('stat', {}) -%}
            {%- set _ = found.update({it.item: {'exists': stat.get('exists', false), 'isdir': stat.get('isdir', false)}}) -%}
          {%- endfor -%}
          {{ found }}

    # An earlier edit is undone unless a current one takes its place. `managed` is all that may be on the host meanwhile.
    - name: Plan the changes
      ansible.builtin.set_fact:
        nr_plan: >-
          {%- set plan = {'remove': [], 'directory': [], 'parent': [], 'file': [], 'link': [], 'attributes': [], 'touch': [],
                          'rounds': [], 'texts': [], 'managed': nr_old.paths | combine(nr_new)} -%}
          {%- set queue = [] -%}
          {%- for path, old in nr_old.paths.items() -%}
            {%- set new = nr_new.get(path, {'kind': 'none', 'edits': []}) -%}
            {%- set stale = [] -%}
            {%- for edit in old.edits if edit not in new.edits and edit.get('state') == 'present' and not edit.get('backrefs') -%}
              {%- set peers = new.edits | selectattr('module', 'eq', edit.module) | selectattr('state', 'eq', 'present') | list -%}
              {%- if edit.module == 'lineinfile' -%}
                {%- set heirs = [] -%}
                {%- for peer in peers if not peer.get('backrefs') and (peer.line == edit.line
                      or ('regexp' in peer and peer.regexp == edit.get('regexp') and edit.line is search(peer.regexp))
                      or ('search_string' in peer and peer.search_string == edit.get('search_string') and peer.search_string in edit.line)) -%}
                  {%- set _ = heirs.append(peer) -%}
                {%- endfor -%}
                {%- set undo = none if heirs
                      else {'regexp': '(?m)^' ~ edit.line | regex_replace('\n\\Z', '') | regex_escape ~ '(\n|\\Z)', 'module': 'replace'} if '\n' in edit.line
                      else {'line': edit.line, 'module': 'lineinfile', 'state': 'absent'} -%}
              {%- elif edit.module == 'blockinfile' -%}
                {%- set heirs = peers | selectattr('marker', 'eq', edit.marker) | selectattr('marker_begin', 'eq', edit.marker_begin)
                      | selectattr('marker_end', 'eq', edit.marker_end) | list -%}
                {%- set undo = none if heirs else edit | combine({'state': 'absent', 'create': false}) -%}
              {%- else -%}
                {%- set heirs = peers | selectattr('section', 'eq', edit.section) | selectattr('option', 'eq', edit.option) | list -%}
                {%- set values = (edit['values'] or ['']) | reject('in', heirs | map(attribute='values') | flatten) | list -%}
                {%- set undo = none if not edit.option or not values or heirs | selectattr('exclusive') | rejectattr('allow_no_value') | list
                      else edit | combine({'state': 'absent', 'exclusive': false, 'values': values, 'create': false}) -%}
              {%- endif -%}
              {%- if undo -%}
                {%- set _ = stale.append(edit) -%}
                {%- if not nr_host.get('partial') and nr_found[path].exists and (new.kind in ['none', 'edit', 'attributes'] or new.when == 'missing') -%}
                  {%- set _ = queue.append([path, undo]) -%}
                {%- endif -%}
              {%- endif -%}
            {%- endfor -%}
            {%- if path in nr_new -%}
              {%- set _ = plan.managed.update({path: new | combine({'edits': stale + new.edits, 'secret': new.secret or (old.secret and stale != [])})}) -%}
            {%- endif -%}
            {%- if old.kind in ['file', 'link'] and old.when == 'always' and nr_found[path].exists and not nr_found[path].isdir
                  and (new.kind == 'directory' or (new.kind == 'none' and not nr_host.get('partial'))) -%}
              {%- set _ = plan.remove.append({'path': path}) -%}
            {%- endif -%}
          {%- endfor -%}
          {%- for path, new in nr_new.items() -%}
            {%- set exists = nr_found[path].exists -%}
            {%- if new.kind == 'removal' -%}
              {%- set _ = plan.remove.extend([{'path': path}] if exists else []) -%}
            {%- elif new.kind in ['file', 'link', 'directory'] -%}
              {%- set _ = plan[new.kind].append({'path': path}) -%}
            {%- endif -%}
            {%- if not exists and new.kind in ['file', 'link', 'edit'] and new.when != 'exists' and path | dirname not in plan.parent -%}
              {%- set _ = plan.parent.append(path | dirname) -%}
            {%- endif -%}
            {%- if new.kind in ['edit', 'attributes'] and (exists or new.when == 'always') -%}
              {%- set _ = plan.attributes.append({'path': path}) -%}
            {%- endif -%}
            {%- for edit in new.edits if exists or (new.kind == 'edit' and new.when == 'always') -%}
              {%- if edit.module != 'touch' -%}
                {%- set _ = queue.append([path, edit]) -%}
              {%- elif not exists -%}
                {%- set _ = plan.touch.append({'path': path}) -%}
              {%- endif -%}
            {%- endfor -%}
          {%- endfor -%}
          {%- set modules = ['lineinfile', 'blockinfile', 'replace', 'ini_file'] -%}
          {%- set reached = {} -%}
          {%- for path, edit in queue -%}
            {%- set round, turn = reached.get(path, [0, 0]) -%}
            {%- set round = round + (modules.index(edit.module) < turn) | int -%}
            {%- set _ = reached.update({path: [round, modules.index(edit.module)]}) -%}
            {%- if round == plan.rounds | length -%}
              {%- set _ = plan.rounds.append({'lineinfile': [], 'blockinfile': [], 'replace': [], 'ini_file': []}) -%}
            {%- endif -%}
            {%- set _ = plan.rounds[round][edit.module].append({'path': path, 'text': plan.texts | length}) -%}
            {%- set _ = plan.texts.append(edit) -%}
          {%- endfor -%}
          {{ plan }}
        nr_secret: >-
          {{ (nr_new | dict2items + nr_old.paths | dict2items) | selectattr('value.secret') | map(attribute='key') | list }}
      no_log: true

    - name: Refuse to put a file where the host has a directory
      ansible.builtin.fail:
        msg: "{{ item.path }} is a directory on this host. End the task's dest with a slash, or remove the directory."
      loop: "{{ nr_plan.file }}"
      when: nr_found[item.path].isdir

    - name: Make the record's directory
      ansible.builtin.file:
        path: "{{ nr_record | dirname }}"
        state: directory
      when: not nr_record_file.stat.exists

    - name: Record what is about to be managed
      vars:
        nr_paths: "{{ nr_plan.managed }}"
        nr_pending: "{{ nr_old.pending }}"
      ansible.builtin.copy: &record
        dest: "{{ nr_record }}"
        content: "{{ {'format': 1, 'paths': nr_paths, 'pending': nr_pending} | to_nice_json }}\n"
        mode: "0600"
      no_log: true

    - name: Change the files
      block:
        - name: Remove what is gone
          ansible.builtin.file:
            path: "{{ nr_root }}{{ item.path }}"
            state: absent
          loop: "{{ nr_plan.remove }}"
          loop_control: &by_path
            label: "{{ item.path }}"
          register: nr_removed

        - name: Make the directories
          ansible.builtin.file:
            <<: &attributes
              mode: "{{ nr_mode }}"
              owner: "{{ nr_path.owner | default(omit) }}"
              group: "{{ nr_path.group | default(omit) }}"
              seuser: "{{ nr_path.options.seuser | default(omit) }}"
              serole: "{{ nr_path.options.serole | default(omit) }}"
              setype: "{{ nr_path.options.setype | default(omit) }}"
              selevel: "{{ nr_path.options.selevel | default(omit) }}"
              attributes: "{{ nr_path.options.attributes | default(omit) }}"
            path: "{{ nr_root }}{{ item.path }}"
            state: directory
          loop: "{{ nr_plan.directory }}"
          loop_control: *by_path
          register: nr_directories

        - name: Make the directories that files need
          ansible.builtin.file:
            path: "{{ nr_root }}{{ item }}"
            state: directory
          loop: "{{ nr_plan.parent }}"

        - name: Set the attributes of whole directories
          ansible.builtin.file:
            path: "{{ nr_root }}{{ item.path }}"
            state: directory
            recurse: true
            mode: "{{ nr_path.recursive.mode | default(omit) }}"
            owner: "{{ nr_path.recursive.owner | default(omit) }}"
            group: "{{ nr_path.recursive.group | default(omit) }}"
            seuser: "{{ nr_path.recursive.seuser | default(omit) }}"
            serole: "{{ nr_path.recursive.serole | default(omit) }}"
            setype: "{{ nr_path.recursive.setype | default(omit) }}"
            selevel: "{{ nr_path.recursive.selevel | default(omit) }}"
            attributes: "{{ nr_path.recursive.attributes | default(omit) }}"
          loop: "{{ nr_plan.directory }}"
          loop_control: *by_path
          when: "'recursive' in nr_path"
          register: nr_recursed

        - name: Copy the whole files
          ansible.builtin.copy:
            <<: *attributes
            src: "{{ playbook_dir }}/{{ inventory_hostname }}{{ item.path }}"
            dest: "{{ nr_root }}{{ item.path }}"
            decrypt: false
            force: "{{ nr_new[item.path].when != 'missing' }}"
            backup: "{{ 'backup' in nr_path.get('options', {}) }}"
            validate: "{{ nr_path.options.validate | default(omit) }}"
          loop: "{{ nr_plan.file }}"
          loop_control: *by_path
          diff: "{{ ansible_diff_mode and item.path not in nr_secret }}"
          register: nr_copied

        - name: Make the links
          ansible.builtin.file:
            <<: *attributes
            path: "{{ nr_root }}{{ item.path }}"
            src: "{{ nr_path.target }}"
            state: link
            force: true
            follow: false
          loop: "{{ nr_plan.link }}"
          loop_control: *by_path
          register: nr_linked

        - name: Make the empty files
          ansible.builtin.copy:
            dest: "{{ nr_root }}{{ item.path }}"
            content: ""
            force: false
            mode: "{{ nr_mode }}"
          loop: "{{ nr_plan.touch }}"
          loop_control: *by_path
          register: nr_touched

        - name: Edit the files
          ansible.builtin.include_tasks: .edits/apply.yml
          loop: "{{ range(nr_plan.rounds | length) | list }}"
          loop_control:
            loop_var: nr_round

        - name: Set the attributes of edited files
          ansible.builtin.file:
            <<: *attributes
            path: "{{ nr_root }}{{ item.path }}"
          loop: "{{ nr_plan.attributes }}"
          loop_control: *by_path
          when:
            - nr_path.keys() | intersect(['chmod', 'owner', 'group', 'options']) | length > 0
            - nr_found[item.path].exists or not ansible_check_mode
          register: nr_attributed

      always:
        - name: List the services whose files changed
          ansible.builtin.set_fact:
            nr_due: >-
              {{ (nr_old.pending + nr_changed | map('extract', nr_plan.managed, 'restart') | flatten
                  + (['daemon-reload'] if nr_changed | select('search', '/systemd/') | list else [])) | unique(case_sensitive=true) | sort }}

        - name: Record the restarts that are due, in case this run stops
          vars:
            nr_paths: "{{ nr_plan.managed }}"
            nr_pending: "{{ nr_due }}"
          ansible.builtin.copy: *record
          when: nr_restart and nr_due | length > 0
          no_log: true

    - name: Say what systemd is due to do
      ansible.builtin.debug:
        msg: "Due: {{ nr_due | join(', ') }}"
      when: nr_due | length > 0

    - name: Reload systemd
      ansible.builtin.systemd:
        daemon_reload: true
      when: nr_restart and 'daemon-reload' in nr_due

    - name: Restart the services whose files changed
      ansible.builtin.systemd:
        name: "{{ item }}"
        state: restarted
      loop: "{{ nr_due | reject('eq', 'daemon-reload') | list }}"
      when: nr_restart

    - name: Record what is managed
      vars:
        nr_paths: "{{ nr_plan.managed if nr_host.get('partial') else nr_new }}"
        nr_pending: "{{ nr_old.pending if not nr_restart else [] }}"
      ansible.builtin.copy: *record
      no_log: true
