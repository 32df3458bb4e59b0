import email
import email.policy
import ssl
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.certificates import write_certificate
from tests.programs.ports import free_ports
from tests.published import Counter
from tests.runtime.access.server import serve as serve_http


@pytest.fixture
def endpoint():
    with serve_http() as server:
        yield server


@pytest.fixture
def counter():
    with Counter() as server:
        yield server


@pytest.fixture
def mail(tmp_path):
    """An SMTP server that wants STARTTLS and a password. `variables` point a server at it."""
    certificate, [port], received = write_certificate(tmp_path / "smtp.pem", "127.0.0.1"), free_ports(1), []
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)

    async def take(server, session, envelope):
        received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=tuple(login) == (b"yard", b"p@ss-of-smtp"), handled=False)

    server = Controller(
        SimpleNamespace(handle_DATA=take),
        "127.0.0.1",
        port,
        tls_context=tls,
        require_starttls=True,
        auth_required=True,
        authenticator=check,
    )
    server.start()
    variables = {
        "PIPEYARD_SMTP_URL": f"smtp://yard:p%40ss-of-smtp@127.0.0.1:{port}",
        "PIPEYARD_ALERT_EMAIL": "first@yard.test, second@yard.test",
        "SSL_CERT_FILE": str(certificate),
    }
    yield SimpleNamespace(received=received, variables=variables)
    server.stop()
