"""What PostgreSQL needs beyond Django's defaults."""

import base64
from typing import Any

from psycopg2 import extensions

# Without these, a database host that vanishes would hold its clients for many minutes. Keepalives
# cover a client that waits for an answer, and the last covers one whose query is not acknowledged.
_PATIENCE = {
    "connect_timeout": 10,
    "keepalives_idle": 20,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
_PIECE_BYTES = 2**27


def configure(database: dict[str, Any]) -> None:
    database["OPTIONS"] = _PATIENCE | database.get("OPTIONS", {})
    # Such a cursor belongs to a session, and a pooler may change that after any transaction.
    database["DISABLE_SERVER_SIDE_CURSORS"] = True
    extensions.register_adapter(extensions.Binary, _Base64)


class _Base64:
    """Bytes in several short literals. The usual single one, in hex, fails from 256 MiB."""

    def __init__(self, binary: extensions.Binary) -> None:
        self._content = memoryview(binary.adapted)

    def getquoted(self) -> bytes:
        starts = range(0, len(self._content) or 1, _PIECE_BYTES)
        pieces = (base64.b64encode(self._content[at : at + _PIECE_BYTES]) for at in starts)
        return b"(%b)" % b" || ".join(b"decode('%b', 'base64')" % piece for piece in pieces)
