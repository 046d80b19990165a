"""Where the console listens, and the links that lead there."""

import errno
import socket

from daemon.settings.http import HttpSettings

_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}


def address_of(host: str, port: int) -> str:
    host = _LOOPBACK_FOR.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def sign_in_link(settings: HttpSettings, secret: str, address: str | None = None) -> str:
    """The token is in the fragment, which a browser sends to no server or proxy."""
    start = address or settings.http_public_url or address_of(settings.http_host, settings.http_port)
    return f"{start.rstrip('/')}/#token={secret}"


def listen(host: str, port: int) -> socket.socket:
    return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)


def is_taken(settings: HttpSettings) -> bool:
    """Whether a process already listens on the console's port. Nothing is sent to it."""
    try:
        listen(settings.http_host, settings.http_port).close()
    except OSError as error:
        return error.errno == errno.EADDRINUSE
    return False
