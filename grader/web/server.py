"""The web server: Django behind waitress, on a socket that is already open."""

import ipaddress
import resource
import socket
import time
from collections.abc import Callable

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from grader.model.errors import Refusal
from grader.web import limits


class _TimedParser(HTTPRequestParser):
    """Notes when a request is complete. At a deadline it may then wait for a thread, which must not make it late."""

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.completed:
            # Over any header of this name that the client sent.
            self.headers["GRADER_RECEIVED"] = repr(time.time())  # type: ignore[index]
        return consumed


class _TimedChannel(HTTPChannel):
    parser_class = _TimedParser


def listen(host: str, port: int) -> socket.socket:
    """First of all, so that a port in use is known before anything is built."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise Refusal(
            "serve.cannot-listen", host=host, port=port, reason=(error.strerror or "").split(" (")[0]
        ) from None


def is_loopback(listening: socket.socket) -> bool:
    return ipaddress.ip_address(listening.getsockname()[0]).is_loopback


def own_url(listening: socket.socket) -> str:
    host, port = listening.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _most_connections() -> int:
    """Each browser keeps a few open, so a lecture hall needs more than the 1,024 files that a process starts with."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = max(soft, min(hard, 2 * limits.CONNECTIONS))
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    # A large request or answer takes a temporary file besides.
    return min(files // 2, limits.CONNECTIONS)


def serve(listening: socket.socket, ready: Callable[[], None]) -> None:
    """Returns after Ctrl-C, or after SystemExit from a signal's handler."""
    from grader.web import routes

    application = get_wsgi_application()
    list(routes.table())  # Loads every view now, and refuses a route without a rule.
    server = create_server(
        application,
        sockets=[listening],
        threads=4,
        connection_limit=_most_connections(),
        asyncore_use_poll=True,
        channel_timeout=60,
        cleanup_interval=10,
        max_request_body_size=limits.REQUEST_BYTES,
        # Behind an https address, the proxy has ended TLS. No header is trusted to say so.
        url_scheme=settings.SITE_URL.partition(":")[0],
        ident="grader",
    )
    server.channel_class = _TimedChannel  # type: ignore[union-attr]
    ready()
    server.run()
