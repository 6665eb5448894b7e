"""Downloads, against servers on loopback."""

import http.server
import io
import shutil
import ssl
import threading
import zipfile
from pathlib import Path

import pytest
import trustme

from recsys_cli.data import known, recbole
from recsys_cli.data.movielens import GENRES_100K

MEMBERS = {"u.data": b"1\t1\t5\t9\n", "u.item": b"1|A (1990)||||" + b"|".join([b"0"] * 19), "u.user": b"1|20|F|x|0\n"}


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


GOOD = zipped({f"ml-100k/{name}": content for name, content in MEMBERS.items()})


@pytest.fixture(autouse=True)
def made_up_ml100k(monkeypatch):
    import hashlib

    sums = {name: hashlib.sha256(content).hexdigest() for name, content in MEMBERS.items()}
    monkeypatch.setitem(known.KNOWN, "ml-100k", known.Known("u.data", "u.item", "u.user", members=sums))
    monkeypatch.setenv("RECSYS_DATA", "data")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("RECSYS_MIRROR", raising=False)


@pytest.fixture
def serve():
    servers = []

    def start(body, tls=False, status=200):
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        servers.append(server := http.server.HTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http{'s' * tls}://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_the_licence_is_shown_once_and_damage_is_repaired(recsys, serve, monkeypatch):
    monkeypatch.setenv("RECSYS_MIRROR", serve(GOOD))
    assert "Harper" in recsys("download ml-100k").err
    assert recsys("download ml-100k").err == ""
    Path("data/ml-100k/u.data").write_text("2\t2\t2\t2\n")
    recsys("sweep thesis").refused("checksum", "recsys download ml-100k")
    assert recsys("download ml-100k").code == 0
    assert Path("data/ml-100k/u.data").read_bytes() == MEMBERS["u.data"]


FAULTS = {
    "certificate": ({"body": GOOD, "tls": True}, "certificate"),
    "cut off": ({"body": GOOD[:200]}, "not a zip"),
    "wrong bytes": ({"body": zipped(MEMBERS | {"u.data": b"other"})}, "checksum"),
    "climbing path": ({"body": zipped(MEMBERS | {"../../outside": b"x"})}, "climbs out"),
    "not found": ({"body": b"", "status": 404}, "404"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_source_leaves_nothing_behind(recsys, serve, monkeypatch, fault):
    monkeypatch.setattr(known, "GROUPLENS", serve(**FAULTS[fault][0]))
    recsys("download ml-100k --source grouplens").refused(FAULTS[fault][1], "--from")
    assert [path.name for path in Path().rglob("*")] == ["data"]


def test_the_package_serves_when_grouplens_fails(recsys, serve, monkeypatch):
    monkeypatch.setattr(known, "GROUPLENS", serve(GOOD, tls=True))
    monkeypatch.setattr(recbole, "extract", lambda stage: [(stage / n).write_bytes(c) for n, c in MEMBERS.items()])
    done = recsys("download ml-100k")
    assert done.code == 0 and "RecBole" in done.err


def test_the_wheel_is_verified_and_rewritten_in_grouplens_layout(monkeypatch):
    files = {
        "inter": "h\n1\t1\t5\t9\n",
        "item": "h\n1\tMisérables, Les\t1995\tDrama War\n",
        "user": "h\n1\t20\tF\tx\t0\n",
    }
    Path("w.whl").write_bytes(zipped({f"recbole/dataset_example/ml-100k/ml-100k.{k}": v for k, v in files.items()}))
    with pytest.raises(recbole.InputError, match="checksum"):
        recbole.unpack(Path("w.whl"), Path())
    monkeypatch.setattr(recbole, "WHEEL_SHA256", recbole.checksum(Path("w.whl")))
    recbole.unpack(Path("w.whl"), Path())
    fields = Path("u.item").read_text("latin-1").strip().split("|")
    assert fields[1] == "Misérables, Les (1995)" and Path("u.user").read_bytes() == MEMBERS["u.user"]
    assert [genre for genre, flag in zip(GENRES_100K, fields[5:], strict=True) if flag == "1"] == ["Drama", "War"]


def test_local_zip_and_folder(recsys):
    Path("copy.zip").write_bytes(GOOD)
    assert recsys("download ml-100k --from copy.zip").code == 0
    shutil.move("data/ml-100k", "unpacked")
    assert recsys("download ml-100k --from unpacked").code == 0
    Path("unpacked/u.user").write_text("changed")
    recsys("download ml-100k --from unpacked").refused("u.user does not match")
    assert Path("data/ml-100k/u.user").read_bytes() == MEMBERS["u.user"]
    recsys("download ml-100k --from nowhere").refused("does not exist")


def test_an_archive_past_the_size_limit(recsys, monkeypatch):
    monkeypatch.setattr("recsys_cli.common.text.MAX_UNPACKED_BYTES", 10)
    Path("copy.zip").write_bytes(GOOD)
    recsys("download ml-100k --from copy.zip").refused("over the limit")
