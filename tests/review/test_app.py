import socket
import urllib.request
from urllib.parse import urlsplit

import pytest

from grader.errors import InputError
from grader.review.edits import digest
from grader.review.review_session import ReviewSession
from grader.review.server import create_app, serving
from tests.reports.samples import graded_folder, result, ungraded

MARK = {"student": "ada", "criterion": "leakage", "points": 7.5, "comment": "Fair."}


@pytest.fixture
def folder(tmp_path):
    return graded_folder(tmp_path / "out", [result(), result("bob"), ungraded("cyd", "missing")])


@pytest.fixture
def session(folder):
    session = ReviewSession(folder.path)
    yield session
    session.close()


@pytest.fixture
def client(session):
    return create_app(session, "secret").test_client()


def text_of(path):
    return path.read_text(encoding="utf-8-sig")


def test_a_mark_reaches_every_file(client, session, folder):
    assert client.post("/marks?token=secret", json=MARK).json["mark"]["points"] == 7.5
    assert "ada,leakage,7.5,Fair." in text_of(folder.marks_path)
    assert "ada,graded,12.5" in text_of(folder.gradebook_path)
    assert "Fair." in text_of(folder.report_path("ada"))
    session.close()
    assert "12.5" in text_of(folder.index_path)


@pytest.mark.parametrize(
    ("query", "headers"),
    [
        ("", {}),
        ("token=wrong", {}),
        ("token=sécret", {}),
        ("token=secret", {"Host": "elsewhere.test"}),
        ("token=secret", {"Origin": "http://localhost:1"}),
        ("token=secret", {"Origin": "null"}),
        ("token=secret", {"Sec-Fetch-Site": "same-site"}),
    ],
)
def test_only_the_page_itself_gets_an_answer(client, folder, query, headers):
    for path in ("/", "/student", "/report"):
        answer = client.get(f"{path}?student=ada&{query}", headers=headers)
        assert answer.status_code == 403
        assert "secret" not in answer.text
    for path in ("/marks", "/flags", "/losses"):
        assert client.post(f"{path}?{query}", json=MARK, headers=headers).status_code == 403
    assert "ada" not in text_of(folder.marks_path)


@pytest.mark.parametrize(
    "change",
    [
        {"points": 11},
        {"points": -1},
        {"points": float("nan")},
        {"points": "many"},
        {"points": True},
        {"student": "../ada"},
        {"criterion": "style"},
        {"criterion": "flag:limit"},
        {"comment": "x" * 300_000},
    ],
    ids=lambda change: str(change)[:24],
)
def test_an_impossible_mark_is_refused_and_changes_nothing(client, folder, change):
    before = text_of(folder.marks_path)
    assert 400 <= client.post("/marks?token=secret", json=MARK | change).status_code < 500
    assert text_of(folder.marks_path) == before


@pytest.mark.parametrize(
    "path", ["/report?student=..", "/student?student=zed", "/criterion?criterion=style"]
)
def test_what_is_not_in_the_class_is_not_found(client, path):
    assert client.get(f"{path}&token=secret").status_code == 404


def test_the_evidence_is_the_cited_cells_or_else_the_whole_notebook(client):
    essay = client.get("/criterion?criterion=essay&token=secret").text
    assert "The forest wins" in essay and "table = load()" not in essay
    assert "table = load()" in client.get("/criterion?criterion=runs&token=secret").text


def test_an_edit_in_a_spreadsheet_shows_and_survives_the_next_save(client, folder):
    rows = "student,criterion,points,comment\nbob,essay,4,From the sheet\nzed,essay,1,\n"
    folder.marks_path.write_text(rows, encoding="utf-8")
    page = client.get("/student?student=bob&criterion=essay&token=secret").text
    assert "From the sheet" in page and "row 3" in page
    client.post("/marks?token=secret", json=MARK)
    assert text_of(folder.marks_path).startswith(rows)


def test_losses_that_the_marker_was_not_shown_are_not_given_up(client, session, folder):
    client.post("/marks?token=secret", json=MARK)
    choice = {"restore": False, "listing": digest(session.publisher.losses)}
    folder.marks_path.write_bytes(b"")
    assert client.post("/losses?token=secret", json=choice).status_code == 409
    assert [loss.key for loss in session.publisher.losses] == [("ada", "leakage")]


def test_the_server_is_on_loopback_with_a_new_token_each_time(folder):
    with serving(folder.path) as first, serving(folder.path) as second:
        assert urlsplit(first).hostname == "127.0.0.1"
        assert urlsplit(first).query != urlsplit(second).query
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(first) as answer:
            assert answer.headers["Content-Security-Policy"] == "frame-ancestors 'none'"


def test_a_port_in_use_or_an_ungraded_folder_is_a_clear_error(folder, tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(InputError, match="--port"),
        serving(folder.path, taken.getsockname()[1]),
    ):
        pass
    with pytest.raises(InputError, match="grader grade"), serving(tmp_path / "nowhere"):
        pass
