"""A Python that has already imported Ansible, and forks for each program or module that it is asked to run.

Importing takes most of a case's time. `warm.py serve SOCKET MODULE...` imports the modules and waits.
`warm.py SOCKET [SCRIPT ARGUMENT...]` then stands in for `python [SCRIPT ARGUMENT...]`.
"""

# The client starts thousands of times, so it imports only what is built into Python.
import _socket
import marshal
import os
import sys

STREAMS = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2))


def ask(address: str, arguments: list[str]) -> int:
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    connection.connect(address)
    request = marshal.dumps((arguments, os.getcwd(), dict(os.environ)))
    connection.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, STREAMS)])
    return int(connection.recv(16))


def run(arguments: list[str]) -> int:
    import atexit
    import traceback

    # The server's own clean-up would remove the directory in which Ansible keeps packed modules.
    atexit._clear()
    sys.argv = arguments or [""]
    with open(arguments[0] if arguments else 0, "rb", closefd=bool(arguments)) as script:
        source = script.read()
    main = sys.modules["__main__"] = type(sys)("__main__")
    status = 0
    try:
        exec(compile(source, sys.argv[0] or "<stdin>", "exec"), vars(main))
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except Exception:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return int(status)


def parse_routing_once() -> None:
    """Every run would otherwise parse the same 9,000 lines of `ansible_builtin_runtime.yml`."""
    import importlib
    import pickle
    from pathlib import Path

    loader = importlib.import_module("ansible.utils.collection_loader._collection_meta")
    parse = loader._meta_yml_to_dict
    text = Path(sys.modules["ansible"].__path__[0], "config/ansible_builtin_runtime.yml").read_bytes()
    parsed = pickle.dumps(parse(text, "builtin"))

    def remembered(content: bytes, name: str) -> object:
        return pickle.loads(parsed) if content == text else parse(content, name)

    vars(loader)["_meta_yml_to_dict"] = remembered
    vars(sys.modules["ansible.utils.collection_loader._collection_finder"])["_meta_yml_to_dict"] = remembered


def serve(address: str, modules: list[str]) -> None:
    import gc
    import importlib
    import socket

    for module in modules:
        importlib.import_module(module)
    if "ansible.cli" in sys.modules:
        parse_routing_once()
    gc.freeze()
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(address)
    listener.listen(64)
    print(flush=True)
    while True:
        connection, _ = listener.accept()
        request, streams, _, _ = socket.recv_fds(connection, 1 << 17, 3)
        child = os.fork()
        if child == 0:
            arguments, directory, environment = marshal.loads(request)
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            os.chdir(directory)
            os.environ.clear()
            os.environ.update(environment)
            os._exit(run(arguments))
        for stream in streams:
            os.close(stream)
        with connection:
            connection.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(sys.argv[2], sys.argv[3:])
    else:
        sys.exit(ask(sys.argv[1], sys.argv[2:]))
