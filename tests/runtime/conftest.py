import pytest

from tests.runtime.access.server import fake_network, serve


@pytest.fixture
def loopback_only(monkeypatch):
    """Gives the only host names there are, for a test to add to."""
    return fake_network(monkeypatch)


@pytest.fixture
def server(loopback_only):
    with serve() as started:
        yield started


@pytest.fixture
def other(loopback_only):
    """A second server."""
    with serve() as started:
        yield started
