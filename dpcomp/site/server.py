"""The web server, on a thread beside the supervisor."""

import gc
import socket
import threading
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from waitress.server import create_server

from dpcomp.catalog.uploads import MAX_UPLOAD_BYTES
from dpcomp.errors import InputError

_EVERY_ADDRESS = ("0.0.0.0", "::", "")
# Only the proxy reaches the site, and it says who asked and how.
_BEHIND_A_PROXY: dict[str, Any] = {
    "trusted_proxy": "*",
    "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
}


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
        # Import the views now, or the first visitor would wait for them.
        get_resolver().url_patterns  # noqa: B018
        server = create_server(
            get_wsgi_application(),
            sockets=[self._socket],
            threads=8,
            # Above the upload limit, so that a file a little too large gets the form's message.
            max_request_body_size=2 * MAX_UPLOAD_BYTES,
            connection_limit=1000,
            asyncore_use_poll=True,
            **(_BEHIND_A_PROXY if settings.HTTPS else {}),
        )
        # A full collection of all that was loaded would add 0.2 s to some requests.
        gc.freeze()
        threading.Thread(target=server.run, daemon=True).start()
