"""Ports for servers that must know theirs before they start, or that stop and start again."""

import atexit
import socket


def reserved_port():
    """On loopback, and held until this process ends, so that Linux gives it to no one who asks for a free one.

    The holder never listens. So a server with SO_REUSEADDR can, and without a server a connection is refused.
    """
    holder = socket.socket()
    atexit.register(holder.close)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]
