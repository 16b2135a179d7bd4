"""Prints the first variable that real pam_env reads from a file such as /etc/environment."""

import ctypes
import sys
import tempfile
from pathlib import Path

pam = ctypes.CDLL("libpam.so.0")
pam.pam_getenvlist.restype = ctypes.POINTER(ctypes.c_char_p)
with tempfile.TemporaryDirectory() as services:
    Path(services, "test").write_text(f"session required pam_env.so conffile=/dev/null envfile={sys.argv[1]}\n")
    handle, conversation = ctypes.c_void_p(), (ctypes.c_void_p * 2)()
    assert pam.pam_start_confdir(b"test", b"nobody", conversation, services.encode(), ctypes.byref(handle)) == 0
    pam.pam_open_session(handle, 0)
    sys.stdout.buffer.write(pam.pam_getenvlist(handle)[0] or b"")
