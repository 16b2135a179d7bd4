# Results, facts and settings that go with modules, and what roles know of their callers.

- name: argument-errors-reach-a-rescue
  files:
    roles/shop/meta/argument_specs.yml: |
      argument_specs:
        main:
          options:
            port: {type: int, required: true}
            owner: {required: true}
            colour: {choices: [red, blue]}
            sizes: {type: list, choices: [s, m]}
            level: {type: str, default: high, choices: [low]}
            tls:
              type: dict
              mutually_exclusive: [[key, key_file]]
              required_together: [[user, password]]
              options: {key: {}, key_file: {}, user: {aliases: [login]}, password: {}, name: {required: true}}
        extra:
          options: {port: {type: int}}
    roles/shop/tasks/main.yml: ""
    roles/shop/tasks/extra.yml: ""
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block:
              - include_role: {name: shop}
                vars: {colour: green, sizes: [s, xl, xxl], tls: {key: a, key_file: b, login: c, cipher: d}}
            rescue:
              - copy:
                  dest: "{{ root }}/etc/a"
                  content: |
                    {{ ansible_failed_result.msg }}
                    {{ ansible_failed_result.argument_errors | length }} {{ ansible_failed_result.argument_spec_data | list }}
          - block:
              - include_role: {name: shop, tasks_from: extra}
                vars: {port: high}
            rescue:
              - copy:
                  dest: "{{ root }}/etc/b"
                  content: |
                    {{ ansible_failed_result.argument_errors | length }}
                    {% set context = ansible_failed_result.validate_args_context %}
                    {{ context.type }} {{ context.name }} {{ context.argument_spec_name }} {{ context.path | basename }}

- name: argument-types-that-pass-and-fail
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - validate_argument_spec:
              argument_spec: {x: {type: "{{ item.0 }}"}}
              provided_arguments: {x: "{{ item.1 }}"}
            loop: [[bytes, 1M], [bytes, many], [bits, 8], [json, {a: 1}], [jsonarg, 3], [list, 3], [list, {a: 1}], [dict, a=1], [dict, a], [float, "1.5"], [int, 1.5]]
            register: checked
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/a", content: "{{ checked.results | map(attribute='failed') | list }}"}

- name: parents-of-a-role-that-calls-itself
  files:
    roles/outer/meta/main.yml: "dependencies: [{role: inner, step: dependency}]\n"
    roles/outer/tasks/main.yml: |
      - {include_role: {name: inner, tasks_from: again}, vars: {way: included}}
      - {import_role: {name: inner, tasks_from: again}, vars: {way: imported}}
    roles/inner/tasks/main.yml: |
      - copy:
          dest: "{{ root }}/etc/{{ way | default('') }}-{{ step }}"
          content: "{{ ansible_parent_role_names | default('none') }} {{ ansible_parent_role_paths | default([]) | map('basename') | list }}"
    roles/inner/tasks/again.yml: |
      - {import_role: {name: inner}, vars: {step: import}}
      - {include_role: {name: inner}, vars: {step: include}}
      - {include_tasks: main.yml, vars: {step: after}}
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [outer]
        tasks:
          - {import_role: {name: inner, tasks_from: again}, vars: {way: play-imported}}
          - {include_role: {name: inner, tasks_from: again}, vars: {way: play-included}}

- name: settings-seen-as-variables
  files:
    ansible.cfg: "[defaults]\nexecutable = /bin/bash\nmodule_compression = ZIP_STORED\n"
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/a", content: "{{ ansible_shell_executable }} {{ ansible_module_compression }}"}

- name: header-switch-in-quotes
  error_names: [trim_blocks]
  files:
    a.j2: "#jinja2: trim_blocks: 'false', lstrip_blocks: 1\n  {% if true %}\none\n  {% endif %}\n"
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - template: {src: a.j2, dest: "{{ root }}/etc/a"}

- name: skipped-task-with-undefined-delegate
  error_names: [stores]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {command: "true", delegate_to: "{{ groups.stores[0] }}", when: false}
          - copy: {dest: "{{ root }}/etc/a", content: done}

- name: deploy-helper-sets-a-fact
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - community.general.deploy_helper: {dest: /srv/app, release: 7, state: query}
          - copy: {dest: "{{ root }}/etc/a", content: "{{ deploy_helper.new_release_path }} {{ deploy_helper.current_path }}"}

- name: stat-with-md5
  error_names: [get_md5]
  files:
    base/etc/x: "x\n"
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {stat: {path: "{{ root }}/etc/x", get_md5: true}, register: found}
          - copy: {dest: "{{ root }}/etc/a", content: "{{ found.stat.md5 }}"}

- name: options-of-newer-releases
  error_names: [rescuable]
  files:
    base/etc/x: "x\n"
    roles/r/tasks/main.yml: ""
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_role: {name: r, rescuable: false}
          - {stat: {path: "{{ root }}/etc/x", get_selinux_context: false}, register: found}
          - {slurp: {src: "{{ root }}/etc/x", armor: false}, register: read}
          - copy:
              dest: "{{ root }}/etc/a"
              content: "{{ [found.stat.exists, read.encoding, read.content] | to_yaml(vault_behavior='fail') }}"

- name: play-validates-its-arguments
  error_names: [validate_argspec]
  files:
    site.meta.yml: "argument_specs: {p: {options: {x: {type: int, required: true}}}}\n"
    site.yml: |
      - {name: p, hosts: node1, gather_facts: false, validate_argspec: true, vars: {x: 1}, tasks: [{copy: {dest: "{{ root }}/etc/a", content: a}}]}

- name: play-lacks-an-argument
  error_names: [validate_argspec]
  files:
    site.meta.yml: "argument_specs: {p: {options: {x: {type: int, required: true}}}}\n"
    site.yml: |
      - {hosts: node1, gather_facts: false, validate_argspec: p, tasks: [{copy: {dest: "{{ root }}/etc/a", content: a}}]}

- name: links-in-a-copied-tree
  files:
    files/site/index: "index\n"
    files/site/docs/page: "page\n"
    files/shared/style: "style\n"
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {src: site, dest: "{{ root }}/etc/followed"}
          - {copy: {src: site, dest: "{{ root }}/etc/followed"}, register: again}
          - copy: {src: site/, dest: "{{ root }}/etc/kept", local_follow: false}
          - copy: {src: "{{ root }}/etc/kept", dest: "{{ root }}/etc/on-host/", remote_src: true, local_follow: false}
          - {copy: {src: shared, dest: "{{ root }}/etc/one"}, register: one}
          - copy: {dest: "{{ root }}/etc/a", content: "{{ again.changed }} {{ one.checksum }} {{ one.dest | basename }}"}
  links:
    files/site/docs/home: ../index
    files/site/docs/up: ../
    files/site/docs/broken: nowhere
    files/site/docs/itself: itself
    files/site/assets: ../shared
    files/site/gone: /no/such/path
