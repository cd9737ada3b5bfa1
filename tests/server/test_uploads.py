"""Uploading, by the API and by `arena submit --to`, and requests that are not what they should be."""

import io
import socket
import zipfile

import pytest

from tests.desk import wait_for
from tests.server.hosted import marked_bot
from tests.wasm.modules import module

BROKEN = "def choose(view):\n    return 1 / 0\n"
PART = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\npass\r\n'


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def test_the_last_good_upload_wins_and_every_one_counts(hosted):
    cy = hosted.server.invite("cy")
    cy.upload(marked_bot("first"))
    for source in (marked_bot("second"), BROKEN):
        assert cy.post(source).status_code == 202
    uploads = cy.checked()
    assert [(each["status"], each["version"]) for each in uploads] == [
        ("accepted", 1),
        ("accepted", 2),
        ("failed", None),
    ]
    assert "line 2" in uploads[2]["report"]["steps"][-1]["traceback"]
    entered = hosted.desk.folder / "bots" / "cy.py"
    assert entered.read_text() == marked_bot("second")
    assert hosted.http.get("/me/uploads/3/game", headers=cy.sign_in()).status_code == 200

    assert hosted.desk(f"submit cy@1 --to {cy.link}")
    assert entered.read_text() == marked_bot("first")
    refused = cy.post(marked_bot("fifth"))
    assert refused.status_code == 429 and 0 < int(refused.headers["retry-after"]) <= 86401
    typed = hosted.http.post("/me", headers=cy.sign_in(), files={"code": (None, marked_bot("typed"))})
    assert typed.status_code == 429 and "# typed" in typed.text
    hosted.desk.sql("UPDATE upload SET received_at = datetime(received_at, '-1 day') WHERE file IS NULL")
    assert cy.post(BROKEN).status_code == 202


def test_submit_to_prints_the_check_and_says_whether_it_passed(hosted, desk, monkeypatch):
    di = hosted.server.invite("di")
    desk.write("broken.py", BROKEN)
    desk.write("team/bot.py", "from helper import choose\n")
    desk.write("team/helper.py")
    assert "ZeroDivisionError" in desk(f"submit broken.py --to {di.link}", 1).out
    monkeypatch.setenv("ARENA_LINK", di.link)
    assert "version 1" in desk("submit team").out
    assert not (desk.folder / "bots").exists() and not (desk.folder / "results").exists()

    source = hosted.http.get("/me/versions/1/source", headers=di.sign_in())
    assert di.upload(source.content, "again.zip")["version"] == 1
    desk.refuses(f"submit team --to {hosted.server.url}/join/{'0' * 40}", 1, "does not know that link")
    desk.refuses(f"submit team --to {hosted.server.url}", 2, "personal link")
    desk.refuses(f"submit team --to {hosted.server.url}/join?code=otter", 2, "choose a name")
    desk.refuses("submit di@7", 1, "no version 7")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        desk.refuses(
            f"submit team --to http://127.0.0.1:{deaf.getsockname()[1]}/join/abc", 1, "cannot be reached"
        )


def test_a_webassembly_bot_uploads_like_any_other(hosted):
    rusty = hosted.server.invite("rusty")
    assert rusty.upload(module(), "rusty.wasm")["status"] == "accepted"
    cookie = rusty.sign_in()
    assert hosted.http.get("/me/versions/1/source", headers=cookie).content == module()
    assert "This is the starter" in hosted.http.get("/me", headers=cookie).text
    wait_for(lambda: rusty.rating(1))


def test_the_cap_on_storage_counts_what_is_unpacked(hosted):
    ed = hosted.server.invite("ed")
    assert ed.post(b"#" * (2 << 20)).status_code == 413
    upload = ed.upload(zipped({"bot.py": marked_bot("ed"), "weights.bin": bytes(2 << 20)}), "ed.zip")
    assert (
        upload["status"] == "failed"
        and "1 MB that an author may store" in upload["report"]["steps"][0]["detail"]
    )
    assert ed.upload(b"MZ", "bot.exe")["status"] == "failed"


def test_names_of_files_and_authors_stay_text(hosted):
    odd = hosted.server.invite("Zoë's; {{7}} & co")
    upload = odd.upload(marked_bot("odd"), "..\\..\\<img src=x onerror=alert(1)>\u202e.py")
    assert (upload["status"], upload["file"]) == ("accepted", "<img src=x onerror=alert(1)>_.py")
    cookie = odd.sign_in()
    assert "<img src=x" not in hosted.http.get("/me", headers=cookie).text
    assert hosted.http.get("/me/versions/1/source", headers=cookie).headers["content-disposition"] == (
        'attachment; filename="Zo__s____7_____co-1.py";'
        " filename*=UTF-8''Zo%C3%AB%27s%3B%20%7B%7B7%7D%7D%20%26%20co-1.py"
    )


def first_line(hosted, *pieces):
    """Of the answer to raw bytes, which may be less than the whole of a request."""
    with socket.create_connection(("127.0.0.1", hosted.server.port), timeout=20) as line:
        try:
            for piece in pieces:
                line.sendall(piece)
        except ConnectionError:
            pass
        return line.recv(12).decode()


def test_an_oversized_body_is_refused_before_its_end(hosted):
    head = f"POST /api/versions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {hosted.ada.token}\r\n".encode()
    head += b"Content-Type: multipart/form-data; boundary=x\r\n"
    assert first_line(hosted, head + b"Content-Length: 60000000\r\n\r\n") == "HTTP/1.1 413"
    chunks = [b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (PART, *[bytes(1 << 20)] * 55)]
    assert first_line(hosted, head + b"Transfer-Encoding: chunked\r\n\r\n", *chunks) == "HTTP/1.1 413"
    assert hosted.http.post("/join", data={"name": "x" * 20_000}).status_code == 413


@pytest.mark.parametrize("path", ["/api/versions", "/me", "/join"])
def test_a_malformed_body_gets_a_4xx_and_stores_nothing(hosted, path):
    multipart, plain = "multipart/form-data; boundary=x", "application/x-www-form-urlencoded"
    field = b'--x\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n--x--\r\n'
    bodies = [
        *[(kind, b"") for kind in ("", "application/json", "multipart/form-data", multipart, plain)],
        *[(multipart, body) for body in (PART, PART[:30], PART * 2 + b"--x--\r\n", b"\xff\x00" * 99)],
        *[(multipart, field % (b"version", text)) for text in (b"-1", b"9" * 30, b"\xff", "\u0663".encode())],
        *[
            (f"{multipart}; charset={name}", field % (b"name", b"\\ud800\xff"))
            for name in ("x", "unicode_escape", "hex")
        ],
        (multipart, field % (b"file", b"not a file")),
        (multipart, b"--x\r\nContent-Disposition: form-data\r\n\r\n\r\n--x--\r\n"),
        (multipart, b"--x\r\nno colon\r\n\r\n\r\n--x--\r\n"),
        (f"multipart/form-data; boundary={'x' * 5000}", PART),
        (plain, b"name=%ff%00&code=\xff&&&==="),
    ]
    headers, before = hosted.ada.sign_in() | hosted.ada.bearer, hosted.ada.uploads()
    for kind, body in bodies:
        answer = hosted.http.post(path, content=body, headers=headers | {"Content-Type": kind})
        assert 400 <= answer.status_code < 500, (kind, body)
    assert hosted.ada.uploads() == before


def test_a_malformed_address_or_header_gets_a_4xx(hosted):
    cookie = hosted.ada.sign_in()["Cookie"].encode()
    numbered = (
        "/me/uploads/%s",
        "/me/replays/%s",
        "/me/replays/%s.json",
        "/me/games?before=%s",
        "/api/versions/%s",
    )
    numbered += (
        "/me/log?version=%s",
        "/me/versions/%s/source",
        "/ladder/games/%s.html",
        "/spring/games/%s.json",
    )
    paths = [path % number for path in numbered for number in ("-1", "x", "9" * 19, "9" * 5000, "%00", "%ff")]
    paths += [
        "/../results/arena.db",
        "/spring/../../arena.db",
        "/assets/%2e%2e%2fbase.html",
        "/%00",
        "//",
        "*",
    ]
    paths += [
        "/join/%ed%a0%80",
        "/" + "a" * 5000,
        "/ladder/bots/%ff.html",
        "/download/x.whl",
        "/docs",
        "/%0a",
        "/a%0d%0a",
    ]
    requests = [
        b"GET %s HTTP/1.1\r\nHost: x\r\nCookie: %s\r\n\r\n" % (path.encode(), cookie) for path in paths
    ]
    requests += [
        b"nonsense\r\n\r\n",
        b"DELETE /me HTTP/1.1\r\nHost: x\r\n\r\n",
        b'GET /me HTTP/1.1\r\nHost: [\xff\r\nCookie: \xff=;;"\r\n\r\n',
        b"GET /api/versions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer \xff\r\n"
        b"X-Forwarded-For: \xff,\r\n\r\n",
        b"POST /join HTTP/1.1\r\nHost: x\r\nContent-Length: -1\r\n\r\n",
        b"POST /join HTTP/1.1\r\nHost: x\r\nOrigin: http://[\r\n\r\n",
        b"GET /me HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n",
    ]
    assert [
        request[:60] for request in requests if not first_line(hosted, request).startswith("HTTP/1.1 4")
    ] == []
    assert "Traceback" not in hosted.server.log
