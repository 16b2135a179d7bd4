greeting: "hello {{ inventory_hostname | upper }}"
site_path: "{{ root }}/{{ item }}.site"
sites: [a, b]
weak: default
typed: {1: 1.0e+20, when: 2020-01-02, none: null, word: "yes", text: "é \N", kept: !unsafe "{{ raw }}"}
faulty:
  fine: 1
  wrong: "{{ pod_range }}"
