"""File servers that tests start on loopback. Each has clients of its own to check the product against."""

import asyncio
import os
import shutil
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from tests.programs.ports import free_ports

AZURE_ACCOUNT = "devstoreaccount1"
AZURE_KEY = "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="
S3_KEY_ID, S3_SECRET = "tester", "secret-of-the-s3-tester"
SFTP_USER, SFTP_PASSWORD = "tester", "password-of-the-sftp-tester"


@pytest.fixture(scope="session")
def azurite(tmp_path_factory):
    from azure.storage.blob import BlobServiceClient

    (port,) = free_ports(1)
    url = f"http://127.0.0.1:{port}/{AZURE_ACCOUNT}"
    command = ["azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", str(port), "--silent"]
    command += ["--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck"]
    credential = {"account_name": AZURE_ACCOUNT, "account_key": AZURE_KEY}
    with (
        BlobServiceClient(url, credential, retry_total=0, use_env_settings=False) as client,
        _running(command, tmp_path_factory.mktemp("azurite"), lambda: list(client.list_containers())),
    ):
        yield SimpleNamespace(port=port, url=url, client=client)


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    import botocore.config
    import botocore.session

    ports = free_ports(8)
    names = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    command = ["weed", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-master.volumeSizeLimitMB=64", "-volume.max=1000", "-s3", "-s3.port.iceberg=0"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"{name}={port}" for name, port in zip(names, ports, strict=True)]
    url = f"http://127.0.0.1:{ports[0]}"

    def is_ready():
        if not client.list_buckets()["Buckets"]:
            client.create_bucket(Bucket="ready")
        client.put_object(Bucket="ready", Key="ready", Body=b"ready")

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        client = botocore.session.Session().create_client(
            "s3",
            "us-east-1",
            endpoint_url=url,
            aws_access_key_id=S3_KEY_ID,
            aws_secret_access_key=S3_SECRET,
            config=botocore.config.Config(proxies={}, retries={"total_max_attempts": 1}),
        )
        keys = {"AWS_ACCESS_KEY_ID": S3_KEY_ID, "AWS_SECRET_ACCESS_KEY": S3_SECRET}
        with closing(client), _running(command, tmp_path_factory.mktemp("s3"), is_ready, **keys):
            yield SimpleNamespace(port=ports[0], url=url, client=client)


@pytest.fixture(scope="session")
def sftp_server(tmp_path_factory):
    """Its user is confined to `root`, and signs in to /home there."""
    import asyncssh

    root = tmp_path_factory.mktemp("sftp")
    (root / "home").mkdir()
    host_key, user_key = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))

    connections = []

    class Gate(asyncssh.SSHServer):
        def connection_made(self, connection):
            connections.append(connection)

        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            return (username, password) == (SFTP_USER, SFTP_PASSWORD)

    class Files(asyncssh.SFTPServer):
        def map_path(self, path):
            return super().map_path(path if path.startswith(b"/") else b"/home/" + path)

    async def listen():
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_factory=Gate,
            server_host_keys=[host_key],
            authorized_client_keys=asyncssh.import_authorized_keys(user_key.export_public_key().decode()),
            sftp_factory=lambda channel: Files(channel, chroot=bytes(root)),
            gss_host=None,
        )

    async def stop():
        listener.close()
        for connection in connections:
            connection.abort()
            await connection.wait_closed()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

    with closing(asyncio.new_event_loop()) as loop:
        listener = loop.run_until_complete(listen())
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        yield SimpleNamespace(port=listener.get_port(), root=root, host_key=host_key, user_key=user_key)
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()


@contextmanager
def _running(command, folder, check, **variables):
    if not (shutil.which(command[0]) or os.environ.get("CI")):
        pytest.skip(f"{command[0]} is not on PATH")
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env=os.environ | variables) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while not _passes(check):
                assert process.poll() is None, (folder / "log").read_text()
                assert time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.1)
            yield
        finally:
            process.kill()


def _passes(check):
    try:
        check()
    except Exception:
        return False
    return True
