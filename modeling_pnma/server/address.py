"""The socket that a server listens on."""

import socket
from ipaddress import ip_address

from ..errors import PnmaError


def listen(host: str, port: int, has_token: bool) -> socket.socket:
    """Takes the port. An address that other machines can reach is refused without a token."""
    try:
        choices = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, _, _, _, address = min(choices, key=lambda choice: choice[0] != socket.AF_INET)
        if not has_token and not ip_address(address[0]).is_loopback:
            raise PnmaError(f"other machines can reach {address[0]}, so it needs a token: set PNMA_TOKEN")
        listener = socket.create_server(address, family=family, backlog=2048)  # type: ignore[arg-type]
    except (OSError, UnicodeError) as error:
        raise PnmaError(f"cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """The address at which this machine's browser finds the server."""
    host, port = listener.getsockname()[:2]
    host = "localhost" if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    """Whether only this machine can reach the socket."""
    return ip_address(listener.getsockname()[0]).is_loopback
