# Each case tries much at once, since tests/consumers runs it on the oldest and the newest Ansible too.
- name: filters-tests-and-lookups
  vars: |
    services: {web: {enabled: "{{ 'yes' }}", port: "{{ 80 + 1 }}"}, db: {enabled: "no", port: "{{ never_set }}"}}
    inner: "{{ inventory_hostname | wrap }}"
    outer: "{{ 'inner' | read | wrap }}"
    braces: !unsafe "{{ kept }}"
    day: 2020-01-02
  files:
    filter_plugins/mine.py: |
      import jinja2
      cache = {}
      @jinja2.pass_context
      def first_seen(context, key):
          return cache.setdefault(key, context["inventory_hostname"])
      @jinja2.pass_context
      def enabled(context, services):
          return [name for name in services if context.environment.call_filter("bool", services[name]["enabled"], context=context)]
      class FilterModule:
          def filters(self):
              return {
                  "wrap": lambda text: f"<{text}>",
                  "read": jinja2.pass_context(lambda context, name: context.get(name, "absent")),
                  "first_seen": first_seen,
                  "enabled": enabled,
                  "kinds": lambda *values: [isinstance(value, kind) for value, kind in zip(values, (dict, list, str, float, int))],
                  "evens": lambda count: (number * 2 for number in range(count)),
                  "year": lambda day: day.year,
                  "addresses": lambda hostvars, names: {name: hostvars[name].get("ip", "none") for name in names},
              }
    roles/late/test_plugins/size.py: |
      class TestModule:
          def tests(self):
              return {"longer": lambda text, than: len(text) > than}
    roles/late/tasks/main.yml: "[]\n"
    plugins/lookup/greeting.py: |
      DOCUMENTATION = """
      name: greeting
      options:
        word: {default: hello, vars: [{name: greeting_word}]}
      """
      from ansible.plugins.lookup import LookupBase
      try:
          from ansible.template import trust_as_template
      except ImportError:
          trust_as_template = str
      class LookupModule(LookupBase):
          def run(self, terms, variables=None, **kwargs):
              self.set_options(var_options=variables, direct=kwargs)
              templar = self._templar.copy_with_new_env(available_variables=variables | {"word": self.get_option("word")})
              return [templar.template(trust_as_template("{{ word }} {{ %s }}" % term)) for term in terms]
    ansible.cfg: |
      [defaults]
      lookup_plugins = plugins/lookup
    t.j2: |
      {{ outer }} {{ 'missing' | read }} {{ braces | wrap }} {{ 'host' | first_seen }}
      {{ services | enabled }} {{ {} | kinds([], 'a', 1.5, 2**70) }} {{ 3 | evens }} {{ day | year }}
      {{ hostvars | addresses(groups.nodes) }} {{ 'abc' is longer(2) }}
      {{ lookup('greeting', 'outer', 'ip') }} {{ query('greeting', 'braces', word='hi') }}
      {{ 'wrap' is filter }} {{ 'longer' is test }} {{ 'nothing' is filter }}
    site.yml: |
      - hosts: nodes
        gather_facts: false
        vars: {greeting_word: hej}
        tasks:
          - template: {src: t.j2, dest: "{{ root }}/etc/a"}
      - {hosts: node1, gather_facts: false, roles: [late]}

- name: actions
  modes: true
  files:
    action_plugins/merged.py: |
      import os, tempfile
      from ansible import constants
      from ansible.plugins.action import ActionBase
      try:
          from ansible.template import trust_as_template
      except ImportError:
          trust_as_template = str
      class ActionModule(ActionBase):
          TRANSFERS_FILES = True
          def run(self, tmp=None, task_vars=None):
              result = super().run(tmp, task_vars)
              if not self._task.args.get("sources"):
                  return {"failed": True, "msg": "nothing to merge"}
              lines = []
              for name in self._task.args.pop("sources"):
                  path = self._find_needle("templates", name)
                  templar = self._templar.copy_with_new_env(searchpath=[os.path.dirname(path)])
                  with open(path) as file:
                      lines += templar.template(trust_as_template(file.read())).splitlines()
              made = os.path.join(tempfile.mkdtemp(dir=constants.DEFAULT_LOCAL_TMP), "merged.conf")
              with open(made, "w") as file:
                  file.write("\n".join(sorted(lines)) + "\n")
              task = self._task.copy()
              task.args["src"] = made
              copy = self._shared_loader_obj.action_loader.get(
                  "copy", task=task, connection=self._connection, play_context=self._play_context,
                  loader=self._loader, templar=self._templar, shared_loader_obj=self._shared_loader_obj)
              result.update(copy.run(task_vars=task_vars), count=len(lines))
              return result
    collections/ansible_collections/acme/base/plugins/action/shouted.py: |
      import base64
      from ansible.plugins.action import ActionBase
      class ActionModule(ActionBase):
          def run(self, tmp=None, task_vars=None):
              args = self._task.args
              found = self._execute_module(module_name="slurp", module_args={"src": args["src"]}, task_vars=task_vars)
              src = self._connection._shell.join_path(self._make_tmp_path(), "source")
              self._transfer_data(src, base64.b64decode(found["content"]).upper())
              return self._execute_module(module_name="copy", module_args={**args, "src": src}, task_vars=task_vars)
    action_plugins/signed.py: |
      from ansible.plugins.action.template import ActionModule as Template
      class ActionModule(Template):
          def run(self, tmp=None, task_vars=None):
              return super().run(tmp, task_vars | {"signer": self._task.args.pop("by")})
    roles/web/templates/one.j2: "z={{ ip }}\n{% include 'part.j2' %}\n"
    roles/web/templates/part.j2: "m={{ inventory_hostname }}\n"
    roles/web/templates/two.j2: "a=1\n"
    roles/web/templates/signed.j2: "{{ signer }} {{ ansible_managed }}\n"
    roles/web/meta/main.yml: "collections: [acme.base]\n"
    roles/web/tasks/main.yml: |
      - merged: {sources: [one.j2, two.j2], dest: "{{ root }}/etc", mode: "0640"}
        register: merge
        notify: note
      - merged: {sources: [], dest: "{{ root }}/etc/never"}
        register: empty
        ignore_errors: true
      - shouted: {src: "{{ root }}/etc/merged.conf", dest: "{{ root }}/etc/loud", mode: "0600"}
      - signed: {src: signed.j2, dest: "{{ root }}/etc/signed", by: "{{ ip }}", mode: "0644"}
    roles/web/handlers/main.yml: |
      - name: note
        copy: {dest: "{{ root }}/etc/note", content: "{{ merge.changed }} {{ merge.count }} {{ empty.failed }} {{ empty.msg }}\n", mode: "0644"}
    site.yml: |
      - {hosts: "node1:node2", gather_facts: false, roles: [web]}

- name: vars-plugins-and-their-order
  template: "{{ first }} {{ second }} {{ third }} {{ where }} {{ greeting }} {{ loaded }}\n"
  vars: "{first: file, second: file}\n"
  files:
    ansible.cfg: |
      [defaults]
      vars_plugins_enabled = host_group_vars, acme.base.late
    more.yml: "loaded: [1, two]\n"
    vars_plugins/early.py: |
      from ansible.inventory.host import Host
      from ansible.plugins.vars import BaseVarsPlugin
      try:
          from ansible.template import trust_as_template
      except ImportError:
          trust_as_template = str
      class VarsModule(BaseVarsPlugin):
          def get_vars(self, loader, path, entities):
              found = {}
              for entity in entities:
                  if isinstance(entity, Host):
                      found["where"] = sorted(group.name for group in entity.get_groups()) + [entity.vars.get("ip")]
                  elif entity.name == "all":
                      found.update(loader.load_from_file(path + "/more.yml"), first="early", third="early")
                      found["greeting"] = trust_as_template("hello {{ inventory_hostname }}")
              return found
    collections/ansible_collections/acme/base/plugins/vars/late.py: |
      from ansible.plugins.vars import BaseVarsPlugin
      class VarsModule(BaseVarsPlugin):
          def get_vars(self, loader, path, entities):
              return {"second": "late" for entity in entities if entity.name == "all"}

- name: filter-of-an-installed-collection
  template: "{{ [3, 1, 3] | community.general.counter }} {{ 'abc' | community.general.crc32 }} {{ '1h 2m' | community.general.to_seconds }} {{ lookup('community.general.dependent', {'a': '[1, 2]'}, {'b': '[item.a * 2]'}) }}\n"
