import hashlib
import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.catalog import find_assignment
from grader.assignment.data import load_dataset, make_dataset
from grader.assignment.restoring import Layout
from grader.assignment.rubric import DataSpec
from grader.assignment.table import read_rows
from grader.errors import InputError

HEADER = "rooms,town,area,price"
ROWS = [f"{n % 4 + 1},{('Orléans', 'Lyon')[n % 2]},{40 + n}.5,{1000 + n * 7}.25" for n in range(20)]
CLEAN = "\n".join([HEADER, *ROWS, ""])
TABLE = pd.read_csv(io.StringIO(CLEAN))
SIMULATED = CLEAN.replace(".25", ".75")
SHA256 = hashlib.sha256(CLEAN.encode()).hexdigest()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def homes(tmp_path):
    def make(task="regression", **data):
        folder = tmp_path / "assignments/homes"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "practice.csv").write_bytes(SIMULATED.encode())
        rubric = {
            "format": 1,
            "name": "homes",
            "title": "Homes",
            "task": task,
            "data": {"file": "homes.csv", "target": "price", "practice": "practice.csv"} | data,
            "criteria": [{"id": "runs", "title": "Runs", "points": 1, "check": "runs"}],
        }
        (tmp_path / "homes.yaml").write_text(yaml.safe_dump(rubric), encoding="utf-8")
        return find_assignment(tmp_path / "homes.yaml")

    return make


@pytest.fixture
def load(homes, tmp_path):
    def load(saved):
        (tmp_path / "saved.csv").write_bytes(saved.encode() if isinstance(saved, str) else saved)
        return load_dataset(homes(), tmp_path / "saved.csv")

    return load


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests += 1
            self.send_response(200 if served.body else 404)
            self.end_headers()
            self.wfile.write(served.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.body = 0, CLEAN.encode()
        served.url = f"http://127.0.0.1:{served.server_port}/homes.csv"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "semicolons": EUROPEAN,
    "thousands": EUROPEAN.replace(";1", ";1."),
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "Homes, by price,,\n,,,\n" + CLEAN + ",,,\n\n",
    "footer": CLEAN + "Total,,1000,21335\nSource: invented\n",
    "units": CLEAN.replace("price\n", "price\n-,-,m²,EUR\n"),
    "index": "\n".join([f",{HEADER}", *(f"{n},{row}" for n, row in enumerate(ROWS))]),
    "r index": "\n".join([HEADER, *(f'"{n}",{row}' for n, row in enumerate(ROWS, 1))]),
    "case": CLEAN.upper(),
    "spaces": CLEAN.replace(",", " , "),
    "empty column": CLEAN.replace("\n", ",\n"),
    "order": "\n".join(",".join(reversed(line.split(","))) for line in [HEADER, *ROWS]),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_is_the_same_data(load, how):
    dataset = load(SAVED[how])
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(dataset.content)), TABLE)
    pd.testing.assert_frame_equal(dataset.table, TABLE)
    assert not dataset.practice
    assert (dataset.target, dataset.features) == ("price", ("rooms", "town", "area"))


@pytest.mark.parametrize("how", SAVED)
def test_a_copy_of_a_published_file_is_turned_back_into_it(homes, tmp_path, how):
    saved = SAVED[how]
    (tmp_path / "saved.csv").write_bytes(saved.encode() if isinstance(saved, str) else saved)
    assert load_dataset(homes(sha256=SHA256), tmp_path / "saved.csv").digest == SHA256


ODD = ("Homes sold\r\n" + CLEAN.replace("1007.25", '"1,007.25"').replace("41.5", " ")).encode(
    "cp1252"
)


def test_notebooks_get_an_odd_file_byte_for_byte(homes, tmp_path):
    assignment = homes(practice=None)
    (tmp_path / "odd.csv").write_bytes(ODD)
    passed = load_dataset(assignment, tmp_path / "odd.csv")
    (assignment.folder / "homes.csv").write_bytes(ODD)
    for dataset in (passed, load_dataset(assignment)):
        assert dataset.files == {"homes.csv": ODD}
        assert (dataset.table["price"][1], dataset.table["area"].isna().sum()) == (1007.25, 1)


def test_a_tidied_copy_of_an_odd_file_gives_notebooks_the_original(homes, server, tmp_path):
    server.body = ODD
    assignment = homes(practice=None, url=server.url, sha256=hashlib.sha256(ODD).hexdigest())
    (tmp_path / "tidy.csv").write_text(EUROPEAN.replace("41,5", ""), encoding="utf-8")
    assert load_dataset(assignment, tmp_path / "tidy.csv").content == ODD


def test_other_files_come_from_the_folder_or_a_download(homes, server):
    assignment = homes(
        files=["notes.txt", {"file": "new.csv", "url": server.url, "sha256": SHA256}]
    )
    with pytest.raises(InputError, match=r"notes\.txt, is not here"):
        load_dataset(assignment, "practice")
    digests = set()
    for notes in (b"Read me", b"Read\0me"):
        (assignment.folder / "notes.txt").write_bytes(notes)
        dataset = load_dataset(assignment, "practice")
        assert list(dataset.files.values()) == [SIMULATED.encode(), notes, CLEAN.encode()]
        assert list(dataset.other_tables) == ["new.csv"]
        digests.add(dataset.digest)
    assert len(digests) == 2


def test_gaps_stay_gaps(load):
    table = load(EUROPEAN.replace("40,5", "").replace("41,5", "?").replace("1014,25", "NA")).table
    assert table.isna().sum().to_dict() == {"rooms": 0, "town": 0, "area": 2, "price": 1}
    assert table["area"][2] == 42.5


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04", "Excel workbook"),
        (b"<!DOCTYPE html>", "web page"),
        (HEADER, "no rows"),
        ("\n".join([HEADER, *ROWS[:3]]), "too few rows"),
        (CLEAN.replace("price", "cost"), "no column 'price'"),
        (CLEAN.replace("town", "area"), "two columns named 'area'"),
        (CLEAN.replace("1007.25", "$1007"), r"line 3: price is '\$1007', not a number"),
        (CLEAN.replace("41.5", "41,5"), "line 3: 5 values under 4 headings"),
        (CLEAN.replace("41.5", '"41.5'), "line 3: a quote is never closed"),
        (CLEAN.replace("area", "size"), "lacks columns .*: area"),
        (CLEAN[:-14], "line 21.*cut off"),
        ("rooms;price\n" + "1;1,234\n2;2,345\n" * 9, "line 2.*decimals or thousands"),
    ],
    ids=range(13),
)
def test_a_file_that_cannot_be_used_names_the_cause(load, saved, message):
    with pytest.raises(InputError, match=message):
        load(saved)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, len(CLEAN)), st.binary(max_size=4) | st.text(',;"\n\t.-e1').map(str.encode))
def test_any_damage_gives_data_or_an_error(at, junk):
    saved = CLEAN[:at].encode() + junk + CLEAN[at:].encode()
    spec = DataSpec(file="a.csv", target="price")
    layout = Layout(CLEAN.encode(), read_rows(CLEAN.encode(), "layout"))
    try:
        assert make_dataset(saved, "saved.csv", spec, "regression", layout=layout).target == "price"
    except InputError as error:
        assert "saved.csv" in str(error)


def test_data_is_downloaded_once(homes, server):
    server.body = CLEAN.replace("\n", "\r\n").encode()
    assignment = homes(url=server.url, sha256=SHA256)
    assert [load_dataset(assignment, None).digest for _ in range(2)] == [SHA256] * 2
    assert server.requests == 1


def test_a_damaged_cache_is_replaced(homes, server, tmp_path):
    assignment = homes(url=server.url, sha256=SHA256)
    load_dataset(assignment, None)
    next((tmp_path / "cache").rglob("homes.csv")).write_bytes(b"rooms,pr")
    assert load_dataset(assignment, None).digest == SHA256


@pytest.mark.parametrize(("body", "cause"), [(b"", "404"), (b"other", "checksum")])
def test_practice_data_never_stands_in(homes, server, tmp_path, body, cause):
    server.body = body
    with pytest.raises(InputError, match=f"{server.url}.*{cause}.*--data practice"):
        load_dataset(homes(url=server.url, sha256=SHA256), None)
    assert not list((tmp_path / "cache").rglob("*.csv"))


def test_practice_data_says_what_it_is(homes, load):
    assert load_dataset(homes(), "practice").practice
    assert load(SIMULATED).practice


def test_the_assignments_folder_is_checked_and_needs_no_download(homes, server):
    assignment = homes(url=server.url, sha256=SHA256)
    path = assignment.folder / "homes.csv"
    path.write_bytes(CLEAN.replace("\n", "\r\n").encode())
    assert load_dataset(assignment, None).digest == SHA256
    path.write_bytes(CLEAN.replace("40.5", "4.5").encode())
    with pytest.raises(InputError, match="checksum"):
        load_dataset(assignment, None)
    assert load_dataset(assignment, path).table["area"][0] == 4.5
    assert server.requests == 0


def test_cancer_is_built_in_kaggles_layout():
    dataset = load_dataset(find_assignment("cancer"), None)
    assert dataset.table["diagnosis"].value_counts().to_dict() == {"B": 357, "M": 212}
    assert list(dataset.table.columns[[0, 1, 9, -1]]) == [
        *("id", "diagnosis", "concave points_mean", "Unnamed: 32")
    ]
    assert len(dataset.features) == 30


def test_the_same_recipe_builds_iris(homes):
    columns = ["Id", "SepalLengthCm", "SepalWidthCm", "PetalLengthCm", "PetalWidthCm", "Species"]
    recipe = {"dataset": "iris", "columns": columns, "row_number": "Id", "label": "Species"}
    recipe["labels"] = ["Iris-setosa", "Iris-versicolor", "Iris-virginica"]
    assignment = homes("clustering", target=None, ignore=["Id", "Species"], from_sklearn=recipe)
    dataset = load_dataset(assignment, None)
    assert dataset.content.splitlines()[1] == b"1,5.1,3.5,1.4,0.2,Iris-setosa"
    assert dataset.features == tuple(columns[1:5])


@pytest.mark.parametrize(
    ("name", "file", "features"),
    [
        ("insurance", "insurance.csv", 6),
        ("hits", "dataset-of-10s.csv", 15),
        ("cancer", "breast-cancer-kaggle.csv", 30),
    ],
)
def test_real_data_is_unchanged(real_data, name, file, features):
    dataset = load_dataset(find_assignment(name), real_data / file)
    pd.testing.assert_frame_equal(dataset.table, pd.read_csv(real_data / file))
    assert len(dataset.features) == features


def test_built_cancer_data_is_kaggles_but_for_the_ids(real_data):
    built = load_dataset(find_assignment("cancer"), None).table
    real = pd.read_csv(real_data / "breast-cancer-kaggle.csv")
    pd.testing.assert_frame_equal(built.drop(columns="id"), real.drop(columns="id"))
