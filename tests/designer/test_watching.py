"""The websocket that tells of changes in the folder."""

from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.builders import pipeline, write_factory, write_json
from tests.servers import eventually


def open_socket(server, **headers):
    return connect(f"{server.url.replace('http', 'ws')}/ws/factory/", additional_headers=headers, proxy=None)


def watched_inodes(server):
    def lines(file):
        try:
            return file.read_text().splitlines()
        except OSError:
            return []

    found = (line for file in Path(f"/proc/{server.process.pid}/fdinfo").iterdir() for line in lines(file))
    return {int(line.split()[2].removeprefix("ino:"), 16) for line in found if line.startswith("inotify")}


@pytest.mark.skipif(not Path("/proc/self/fdinfo").is_dir(), reason="only Linux lists a process's watches")
def test_only_resource_folders_are_watched_and_only_while_a_page_is_open(serve, tmp_path):
    folder = write_factory(tmp_path, pipeline("P", []))
    for unwatched in ("data/inbox", ".git/objects"):
        (folder / unwatched).mkdir(parents=True)
    server = serve(folder)
    signed_in = {"Authorization": f"Bearer {server.token}"}

    def inodes(*names):
        return {(folder / name).stat().st_ino for name in names}

    for headers in ({}, {"Authorization": "Bearer wrong"}, signed_in | {"Origin": "http://localhost:1"}):
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(server, **headers)
    assert watched_inodes(server) == set()

    with open_socket(server, **signed_in) as socket:
        assert socket.recv(30) == "changed"
        assert watched_inodes(server) == inodes(".", "pipeline")
        write_json(folder / "dataset/deep/D.json", {})
        assert socket.recv(30) == "changed"
        eventually(lambda: watched_inodes(server) == inodes(".", "pipeline", "dataset", "dataset/deep"))
    eventually(lambda: not watched_inodes(server))

    with open_socket(server, **signed_in) as socket:
        assert socket.recv(30) == "changed"
        server.process.terminate()
        assert server.process.wait(30) == 0
    assert "Traceback" not in server.log
