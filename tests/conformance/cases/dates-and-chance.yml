- name: seeded
  template: |
    {{ [60 | random(seed=inventory_hostname)] }}
    {{ [[1000 | random(seed=0), 1000 | random(seed=-7), 1000 | random(seed=2 ** 70), 1000 | random(seed=true), 1000 | random(seed=''), 1000 | random(seed='é')]] }}
    {{ [101 | random(1, 10, 'a')] }}
    {{ [-20 | random(start=5, step=-3, seed='a')] }}
    {{ [(2 ** 100) | random(seed='a')] }}
    {{ [(2 ** 32) | random(seed='a')] }}
    {{ [['a', 'b', 'c'] | random(seed='node2')] }}
    {{ ['abcdef' | random(seed=3)] }}
    {{ [range(10, 99) | random(seed=3)] }}
    {{ [['only'] | random] }}
    {{ [range(20) | shuffle(seed=inventory_hostname)] }}
    {{ ['abcd' | shuffle(7)] }}
    {{ [{'a': 1, 'b': 2, 'c': 3} | shuffle(seed='x')] }}
    {{ [5 | shuffle(seed=1)] }}
    {{ [[1] | shuffle] }}

- name: seeded-rejected
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ [0 | random(seed=1)] }}"}
          - set_fact: {case01: "x{{ [[] | random(seed=1)] }}"}
          - set_fact: {case02: "x{{ [[1, 2] | random(start=1, seed=1)] }}"}
          - set_fact: {case03: "x{{ [1.5 | random(seed=1)] }}"}
          - set_fact: {case04: "x{{ [10 | random(seed=[1])] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: hashes-and-vaults
  template: |
    {{ ['pässword' | password_hash('sha512', 'abc./XYZ', rounds=5000)] }}
    {{ ['secret' | password_hash(salt=65534 | random(seed=inventory_hostname), rounds=1000)] }}
    {{ ['secret' | password_hash('sha256', 'a' * 16, rounds=1001)] }}
    {{ ['' | password_hash('sha256_crypt', 's', rounds=5000)] }}
    {{ ['secret' | password_hash('md5', 'salt')] }}
    {{ ['plain' | vault('key', salt='salt')] }}
    {{ ['plain' | vault('key', 'salt', 'default') | unvault('key') | length] }}
    {{ [('plain' | vault('key', 'salt', vault_id='prod')).splitlines()[0]] }}
    {{ ['not a vault' | unvault('key')] }}

- name: hashes-and-vaults-rejected
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ ['secret' | password_hash('blowfish', 'short', rounds=4)] }}"}
          - set_fact: {case01: "x{{ ['secret' | password_hash('sha512', 'a' * 17, rounds=1000)] }}"}
          - set_fact: {case02: "x{{ ['secret' | password_hash('sha512', 'no space', rounds=1000)] }}"}
          - set_fact: {case03: "x{{ ['secret' | password_hash('sha512', 's', rounds=999)] }}"}
          - set_fact: {case04: "x{{ ['secret' | password_hash('md5', 's', rounds=1000)] }}"}
          - set_fact: {case05: "x{{ ['secret' | password_hash('des_crypt', 'ab')] }}"}
          - set_fact: {case06: "x{{ [5 | password_hash('md5', 's')] }}"}
          - set_fact: {case07: "x{{ ['plain' | vault('key', 'salt') | unvault('wrong')] }}"}
          - set_fact: {case08: "x{{ [5 | vault('key', 'salt')] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: dates
  vars: |
    t: "{{ '2024-02-29 13:04:05' | to_datetime }}"
    z: "{{ '2024-02-29 13:04:05.678901 -0330' | to_datetime('%Y-%m-%d %H:%M:%S.%f %z') }}"
    d: "{{ t - '2023-12-25 20:00:01' | to_datetime }}"
    day: 2024-03-10
  template: |
    {{ ['%a %A %b %B %c %C %d %D %e %F %g %G %h %H %I %j %k %l %m %M %p %P %r %R %s %S %T %u %U %V %w %W %x %X %y %Y %z %Z %% %f %q %' | strftime(1704424089)] }}
    {{ ['%-d %_m %^a %^B %-I %0e %10Y %-j %5a %:z' | strftime('1704424089.9')] }}
    {{ ['%F %T %z %Z' | strftime(-1.5, utc=true)] }}
    {{ [t] }}
    {{ [t | string] }}
    {{ ['2024-2-9 1:2:3' | to_datetime] }}
    {{ ['29/Feb/24 12:05AM' | to_datetime('%d/%b/%y %I:%M%p')] }}
    {{ ['Tuesday  march 5 1969 7 pm' | to_datetime('%A %B %d %Y %I %p')] }}
    {{ ['2024-01-02T03:04:05.12+05:30' | to_datetime('%Y-%m-%dT%H:%M:%S.%f%z')] }}
    {{ ['20240102Z' | to_datetime(format='%Y%m%d%z')] }}
    {{ ['2023 60 UTC' | to_datetime('%Y %j %Z')] }}
    {{ ['Fri Jan  5 03:08:09 2024' | to_datetime('%c')] }}
    {{ [[t.year, t.month, t.day, t.hour, t.minute, t.second, t.microsecond, t.tzinfo, day.year]] }}
    {{ [[t.weekday(), t.isoweekday(), t.toordinal(), t.ctime(), t.date(), t.timestamp(), t.utcoffset(), t.tzname()]] }}
    {{ [[t.isoformat(), t.isoformat(' ', 'minutes'), z.isoformat(timespec='milliseconds'), day.isoformat()]] }}
    {{ [[z.timestamp(), z.utcoffset().seconds, z.tzname(), z.strftime('%f %z %Z %s'), t.strftime('%z|%Z|%s'), day.strftime('%d.%m.%Y %H')]] }}
    {{ [[t.replace(day=1, hour=0), z.replace(tzinfo=none), day.replace(year=2000)]] }}
    {{ [[t.fromtimestamp(86400.5), t.strptime('1999', '%Y')]] }}
    {{ ['{:%Y/%m}'.format(t)] }}
    {{ [[d.days, d.seconds, d.microseconds, d.total_seconds(), d | string, (-d) | string]] }}
    {{ [[(d * 2) | string, (0.1 * d) | string, (d / 7) | string, (d // 7) | string, (d % (d / 3)) | string, d / (d + d), d // (d / 3)]] }}
    {{ [[t + d, d + t, t - d, day + d, day - d, (day - day.replace(day=1)).days, (z - z.replace(hour=0)).seconds]] }}
    {{ [[t > t - d, d == d]] }}
    {{ [now().year > 2000] }}
    {{ [now(true, '%Y') | length] }}

- name: dates-rejected
  vars: |
    t: "{{ '2024-02-29 13:04:05' | to_datetime }}"
    z: "{{ '2024-02-29 13:04:05.678901 -0330' | to_datetime('%Y-%m-%d %H:%M:%S.%f %z') }}"
    d: "{{ t - '2023-12-25 20:00:01' | to_datetime }}"
    day: 2024-03-10
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ ['%Y' | strftime('soon')] }}"}
          - set_fact: {case01: "x{{ [5 | strftime(0)] }}"}
          - set_fact: {case02: "x{{ ['2023-02-29' | to_datetime('%Y-%m-%d')] }}"}
          - set_fact: {case03: "x{{ ['2024-01-02 trailing' | to_datetime('%Y-%m-%d')] }}"}
          - set_fact: {case04: "x{{ ['2024' | to_datetime('%Q')] }}"}
          - set_fact: {case05: "x{{ [day | to_datetime('%Y-%m-%d')] }}"}
          - set_fact: {case06: "x{{ [t.replace(day=31)] }}"}
          - set_fact: {case07: "x{{ [t - z] }}"}
          - set_fact: {case08: "x{{ [t + t] }}"}
          - set_fact: {case09: "x{{ [d / 0] }}"}
          - set_fact: {case10: "x{{ [t + d * 100000] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: local-time
  env:
    TZ: CET-1CEST,M3.5.0,M10.5.0/3
  template: |
    {{ [['%F %T %z %Z %s' | strftime(1704424089), '%F %T %z %Z' | strftime(1720000000), '%T' | strftime(1720000000, true)]] }}
    {{ [[('2024-07-01 12:00:00' | to_datetime).timestamp(), ('2024-03-31 02:30:00' | to_datetime).timestamp(), ('2024-10-27 02:30:00' | to_datetime).timestamp()]] }}
