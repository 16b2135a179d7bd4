"""An sshd of our own on loopback, which lets in only the current user, with a key that is made for it."""

import contextlib
import getpass
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[dict[str, object]]:
    """Gives the variables with which Ansible reaches it."""
    folder.mkdir()
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    settings = [f"ListenAddress 127.0.0.1:{port}", f"HostKey {folder}/host", f"AuthorizedKeysFile {folder}/user.pub"]
    settings += ["AuthenticationMethods publickey", f"AllowUsers {getpass.getuser()}", "StrictModes no", "PidFile none"]
    settings += ["UsePAM yes", "MaxStartups 100", "MaxSessions 100", "Subsystem sftp internal-sftp"]
    (folder / "config").write_text("\n".join(settings) + "\n")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    control = f"-o ControlPath={folder}/c"
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", folder / "config", "-E", folder / "log"]) as server:
        try:
            while not is_listening(port):
                if server.poll() is not None:
                    raise RuntimeError(f"sshd did not start: {(folder / 'log').read_text()}")
                time.sleep(0.05)
            yield {
                "ansible_connection": "ssh",
                "ansible_host": "127.0.0.1",
                "ansible_port": port,
                "ansible_user": getpass.getuser(),
                "ansible_private_key_file": str(folder / "user"),
                "ansible_ssh_args": f"-F /dev/null -o ControlMaster=auto -o ControlPersist=60s {control}"
                f" -o UserKnownHostsFile={folder}/known -o IdentitiesOnly=yes",
            }
        finally:
            subprocess.run(["ssh", *control.split(), "-O", "exit", "127.0.0.1"], capture_output=True, check=False)
            server.terminate()


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
