"""The web server, on a thread beside the supervisor."""

import contextlib
import ctypes
import gc
import platform
import socket
import sys
import tempfile
import threading
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from dpcomp.catalog.uploads import MAX_UPLOAD_BYTES
from dpcomp.errors import InputError
from dpcomp.site.gate import gate
from dpcomp.site.refusals import LostBody

_EVERY_ADDRESS = ("0.0.0.0", "::", "")
# Only the proxy reaches the site, and it says who asked and how.
_BEHIND_A_PROXY: dict[str, Any] = {
    "trusted_proxy": "*",
    "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
}
_THREADS_FOR_CHEAP_REQUESTS = 5
# A query gives up the interpreter's lock for each row. Beside a thread that computes, it then waits
# this long to get it back, which by default is 5 ms.
_SWITCH_SECONDS = 0.0001
_M_ARENA_MAX = -8  # From glibc's malloc.h.


class _Body(OverflowableBuffer):
    """On a full disk waitress would hang up. This hears the sender out, so it can be told why."""

    _is_lost = False

    def append(self, s: Any) -> None:
        try:
            if not self._is_lost:
                super().append(s)
        except OSError:
            self._is_lost = True
            with contextlib.suppress(OSError):
                self.close()

    def getfile(self) -> Any:
        return LostBody() if self._is_lost else super().getfile()


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)


class _Channel(HTTPChannel):
    parser_class = _Parser


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each stays as large as its costliest request."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


class Server:
    def __init__(self, host: str, port: int) -> None:
        """Take the port at once, so that a busy one is reported before anything else starts."""
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            raise InputError(
                f"Cannot listen on {host}:{port} ({error.strerror}). "
                "Choose another --host or --port."
            ) from error
        name = "localhost" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._socket.getsockname()[1]}"
        self.public_url = f"https://{settings.PUBLIC_HOST}" if settings.HTTPS else self.url
        settings.ALLOWED_HOSTS.append(name)

    def start(self) -> None:
        _share_one_heap()
        # Import the views now, or the first visitor would wait for them.
        get_resolver().url_patterns  # noqa: B018
        # Python chooses this folder by writing to it, which would fail once the disk is full.
        tempfile.gettempdir()
        server: Any = create_server(
            get_wsgi_application(),
            sockets=[self._socket],
            threads=gate.places + _THREADS_FOR_CHEAP_REQUESTS,
            # Above the upload limit, so that a file a little too large gets the form's message.
            max_request_body_size=2 * MAX_UPLOAD_BYTES,
            connection_limit=1000,
            asyncore_use_poll=True,
            **(_BEHIND_A_PROXY if settings.HTTPS else {}),
        )
        server.channel_class = _Channel
        sys.setswitchinterval(_SWITCH_SECONDS)
        # A full collection of all that was loaded would add 0.2 s to some requests.
        gc.freeze()
        threading.Thread(target=server.run, daemon=True).start()
