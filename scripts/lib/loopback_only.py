"""Runs a command in a network namespace of its own, where only loopback exists.

    python scripts/lib/loopback_only.py COMMAND...

It is for Ray, which as it starts asks cloud metadata addresses what machine it is on. Where no
namespace can be made, it says why and exits with 77.
"""

import ctypes
import fcntl
import os
import secrets
import socket
import struct
import sys
from pathlib import Path

NO_NAMESPACE = 77
CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def enter_namespace() -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    user, group = os.getuid(), os.getgid()
    if libc.unshare(CLONE_NEWNET) != 0:
        # An ordinary user has the right inside a user namespace.
        if libc.unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        enter_namespace()
    except OSError as error:
        print(f"No network namespace can be made here: {error}", file=sys.stderr)
        sys.exit(NO_NAMESPACE)
    os.environ.pop("RAY_ADDRESS", None)
    os.environ.update(
        STOKER_LOOPBACK_ONLY="1",
        RAY_USAGE_STATS_ENABLED="0",
        # Without one, a local cluster would make one and leave it in the home folder.
        RAY_AUTH_TOKEN=secrets.token_hex(),
        # Ray then takes 127.0.0.1 for its address, and not the host name's.
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    )
    os.execvp(sys.argv[1], sys.argv[1:])


if __name__ == "__main__":
    main()
