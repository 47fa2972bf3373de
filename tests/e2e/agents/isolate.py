"""`unshare -rn python isolate.py SOCKET PORT PROGRAM...`: the program can reach only the model.

It listens on the new network's loopback, hands that socket out to the scripted model along with
who the worker is, and becomes the program.
"""

import fcntl
import json
import os
import signal
import socket
import struct
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 1

if __name__ == "__main__":
    model_socket, port, *argv = sys.argv[1:]
    with socket.socket() as listener, socket.socket(socket.AF_UNIX) as model:
        fcntl.ioctl(listener, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        listener.bind(("127.0.0.1", int(port)))
        listener.listen(32)
        model.connect(model_socket)
        who = {name: value for name, value in os.environ.items() if name.startswith("PLANRUN_")}
        who["cwd"] = os.getcwd()
        socket.send_fds(model, [json.dumps(who).encode()], [listener.fileno()])
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(argv[0], argv)
