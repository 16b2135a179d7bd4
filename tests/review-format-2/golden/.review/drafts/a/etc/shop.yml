«if (not (probe.rc == 2)) and (not (probe.rc == 3)) and ((not (probe.rc == 4)) or ((not probe.failed) and (not (probe.stdout == 'x'))))»
port: 6443
«if not probe.rc»
id: «unknown: probe.stdout»
«end if»
«end if»
«a task may have set port, which would give:
  probe.failed, probe.rc, probe.stdout»