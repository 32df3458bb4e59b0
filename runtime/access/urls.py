"""URLs, and where the active environment sends them."""

from httpx import URL, InvalidURL

from runtime.access.addresses import is_this_machine
from runtime.access.environments import REAL, environment_file, unmapped
from runtime.access.errors import ActivityError
from runtime.documents.snapshot import Snapshot


def parse_url(text: str, subject: str = "The URL", base: URL | None = None) -> URL:
    """A URL can hold secrets, so no message repeats it."""
    try:
        url = base.join(text.strip()) if base else URL(text.strip())
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16:
            return url
    except (InvalidURL, ValueError):
        pass
    raise ActivityError(
        f"{subject} is not valid. It needs http:// or https://, then a host, and no line break or other "
        "control character."
    )


def origin(url: URL) -> str:
    """The scheme, host and port: as much of a URL as a message may show."""
    return f"{url.scheme}://{url.netloc.decode()}"


def stays_with(url: URL, trusted: URL) -> bool:
    """Whether credentials that are meant for one may go to the other."""
    return origin(url) in (origin(trusted), origin(trusted).replace("http:", "https:", 1))


def is_mentioned(url: URL, snapshot: Snapshot) -> bool:
    return bool(_rule(url, snapshot)[1])


def rewritten(url: URL, snapshot: Snapshot) -> URL | None:
    """The URL's stand-in, if the environment gives it one."""
    prefix, replacement = _rule(url, snapshot)
    if replacement in ("", REAL):
        return None
    rest = url.raw_path.decode().removeprefix(prefix)
    if prefix.endswith("/"):
        replacement = replacement.removesuffix("/") + "/"
    elif rest.startswith("/"):
        replacement = replacement.removesuffix("/")
    target = parse_url(replacement, f'A stand-in under "urls" in {environment_file(snapshot)}')
    # The rest joins the path alone, so that it cannot change the stand-in's host.
    path = target.raw_path + rest.removeprefix("/" if target.raw_path == b"/" else "").encode()
    return target.copy_with(raw_path=path, userinfo=target.userinfo or url.userinfo)


def route(url: URL, snapshot: Snapshot) -> URL:
    """Where a call really goes. Under an environment, that is never a remote host it does not mention."""
    if stand_in := rewritten(url, snapshot):
        return stand_in
    environment = snapshot.environment
    if (
        environment
        and not (environment.trusts_this_machine and is_this_machine(url.host))
        and _rule(url, snapshot)[1] != REAL
    ):
        raise unmapped(snapshot, origin(url), "urls", f"{origin(url)}/", "http://127.0.0.1:9000/")
    return url


def _rule(url: URL, snapshot: Snapshot) -> tuple[str, str]:
    """The longest path prefix that the environment has for this origin, and what it says about it."""
    rules = []
    for written, replacement in snapshot.environment.urls.items() if snapshot.environment else ():
        prefix = parse_url(written, f'A key under "urls" in {environment_file(snapshot)}')
        if origin(prefix) == origin(url) and url.raw_path.startswith(prefix.raw_path):
            rules.append((prefix.raw_path.decode(), replacement))
    return max(rules, key=lambda rule: len(rule[0]), default=("", ""))
