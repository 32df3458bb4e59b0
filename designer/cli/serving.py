"""`pipeyard serve`. It imports models, so Django must be set up first."""

import re
import threading
import webbrowser

from django.conf import settings

from designer import bundle
from designer.accounts.tokens import own_url, sign_in_link
from designer.cli.output import RefusalError, say
from designer.factory import current_factory
from designer.hooks.views import take_callbacks
from designer.server import Studio


def serve(host: str, port: int, browser: bool) -> None:
    # A wrong --env stops here, and not at each request.
    current_factory().folder.snapshot(settings.ENVIRONMENT)
    if settings.PUBLIC_URL and not re.fullmatch(r"https?://[^/?#\s]+[^?#\s]*", settings.PUBLIC_URL):
        raise RefusalError("PIPEYARD_PUBLIC_URL must be a URL such as https://pipeyard.example.com.")
    if not bundle.MANIFEST.exists():
        try:
            bundle.build_if_stale()
        except bundle.BuildError as error:
            raise RefusalError(error) from None
    settings.ALLOWED_HOSTS.append(f"[{host}]" if ":" in host else host)

    def announce(bound_port: int) -> None:
        take_callbacks(own_url(host, bound_port))
        link = sign_in_link(host, bound_port)
        say(f"Pipeyard is serving {settings.FACTORY}\nSign in at {link}")
        if browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    studio = Studio(host, port, announce)
    studio.run()
    if studio.failure:
        # Left alone, Daphne would exit with status 0.
        raise RefusalError(f"{studio.failure} Choose another with --port or --host.")
