"""Print, as JSON, what systemd's own parser reads from an environment file.

No command does this without running a service, so it calls the library behind systemd-analyze.
"""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys

linked = subprocess.check_output(["ldd", shutil.which("systemd-analyze")], text=True)
library = ctypes.CDLL(re.search(r"/\S*libsystemd-shared\S*", linked)[0])

entries = ctypes.POINTER(ctypes.c_char_p)()
if library.load_env_file(None, os.fsencode(sys.argv[1]), ctypes.byref(entries)) < 0:
    sys.exit(f"systemd rejects {sys.argv[1]}")

found = []
while entries and entries[len(found)]:
    found.append(entries[len(found)].decode().split("=", 1))
print(json.dumps(dict(found)))
