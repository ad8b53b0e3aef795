"""Who may use a server, and how much they may ask of it."""

from dataclasses import dataclass, field

# Texts or sentences in one request.
MAX_ITEMS = 20_000
# Words of an uploaded file. The page sends them back in one body, which the default limit has room for.
MAX_UPLOAD_WORDS = 100_000
# Words that one request teaches. Teaching is one step, for which every other request waits.
MAX_TAUGHT_WORDS = 5_000
# How long a body may take to arrive, and how long running requests get once the server is told to stop.
BODY_SECONDS = 60
STOP_SECONDS = 25

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})


@dataclass(frozen=True)
class Settings:
    """The checks that a request must pass before it reaches the model."""

    # What the Host header may name, in lower case and without a port. None allows any name.
    hosts: frozenset[str] | None = LOOPBACK_NAMES
    token: str | None = field(default=None, repr=False)
    max_body: int = 2_000_000  # bytes
    max_queue: int = 256  # requests that are waiting for the model or being served
