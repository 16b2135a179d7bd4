«if (not ((probe.rc == 2) or (probe.rc == 3))) and (not ((not ((probe.rc == 2) or (probe.rc == 3))) and (probe.rc == 4) and ((probe is failed) or (probe.stdout == 'x'))))»
port: «if a task has set port»«unknown: probe.failed, probe.rc, probe.stdout»«else»6443«end if»
«if not probe.rc»
id: «unknown: probe.stdout»
«end if»
«end if»
