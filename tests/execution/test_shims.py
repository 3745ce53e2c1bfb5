"""Paths, downloads and modules from the student's own machine."""

import dataclasses

import pytest

from tests.execution.jobs import DATA, errors, job, pictures, printed

START = "import io, os, pathlib, numpy as np, pandas as pd\n"

READS = [
    "df = pd.read_csv('/content/drive/MyDrive/My Data.csv')",
    "df = pd.read_csv(r'C:\\Users\\me\\medical.csv', sep=';', encoding='utf-16')",
    "df = pd.read_csv(filepath_or_buffer=pathlib.Path('../input/costs/INSURANCE.CSV'))",
    "df = pd.read_csv('~/Downloads/archive.zip')",
    "df = pd.read_excel('costs.xlsx', sheet_name='Sheet1')",
    "df = pd.read_csv('URL/costs.csv?raw=true')",
    "df = pd.read_csv(open('data/costs.csv'))",
    "df = pd.read_csv(io.StringIO(pathlib.Path('/data/costs.csv').read_text()))",
    "df = np.loadtxt('/content/costs.txt', delimiter=',', skiprows=1)",
    "df = np.genfromtxt('URL/costs.csv', delimiter=',', skip_header=1)",
    "import urllib.request as r; r.urlretrieve('URL/b.csv', 'a.csv'); df = pd.read_csv('a.csv')",
    "import requests; df = pd.read_csv(io.StringIO(requests.get('URL/costs.csv').text))",
    "import seaborn as sns; df = sns.load_dataset('insurance')",
    "!wget URL/costs.csv\ndf = pd.read_csv('costs.csv')",
    "import zipfile; zipfile.ZipFile('a.zip').extractall('/content')\n"
    "df = pd.read_csv('/content/insurance.csv')",
    "os.chdir('/content/drive'); df = pd.read_csv('insurance.csv')",
    "import glob; df = pd.read_csv(glob.glob('/content/*.csv')[0])",
    "from google.colab import files; files.upload(); df = pd.read_csv('mine.csv')",
    "%cd /content/drive\ndf = pd.read_csv('insurance.csv')",
    "for folder, _, names in os.walk('/kaggle/input'): df = pd.read_csv(f'{folder}/{names[0]}')",
    "p = pathlib.Path('data/insurance.csv'); assert p.exists(); df = pd.read_csv(p)",
    "from google.colab import drive; drive.mount('/drive'); df = pd.read_csv('insurance.csv')",
    "from google.colab import files; df = pd.read_csv(io.BytesIO(files.upload()['mine.csv']))",
    "import kagglehub; p = kagglehub.dataset_download('a/b')\n"
    "df = pd.read_csv(os.path.join(p, os.listdir(p)[0]))",
]


@pytest.mark.parametrize("read", READS)
def test_a_foreign_read_gets_the_data_and_a_note(execute, server, read):
    run = execute([START + read.replace("URL", server.url), "print(df.shape)"])
    assert (run.errors, printed(run, 2)) == ([], "(3, 2)")
    assert {note.cell for note in run.notes} == {1}
    assert not server.was_reached()


@pytest.mark.parametrize("first", ["/content/costs.csv", "insurance.csv"])
def test_a_second_missing_file_is_an_error(execute, first):
    reads = [first, "cleaned.csv", first, "/content/insurance.csv"]
    run = execute([START] + [f"pd.read_csv({name!r});" for name in reads])
    assert errors(run) == [(3, "FileNotFoundError")]


def test_a_second_file_is_not_the_data_even_if_read_first(execute):
    run = execute([START, "a = pd.read_csv('regions.csv')", "b = pd.read_csv('in/insurance.csv')"])
    assert errors(run) == [(2, "FileNotFoundError")]


def test_another_data_set_or_part_is_not_the_data(execute):
    run = execute(
        [
            START + "import seaborn as sns; sns.load_dataset('tips')",
            "pd.read_csv('/content/titanic.csv')",
            "pd.read_csv('test.csv')",
            "import kagglehub; kagglehub.dataset_download('sample/iris')",
            "print(pd.read_csv('costs.csv').shape)",
        ]
    )
    assert ([cell for cell, _ in errors(run)], printed(run)) == ([1, 2, 3, 4], "(3, 2)")


def test_a_librarys_own_files_are_not_redirected(execute):
    library = "def load(): return open('cache/table.csv').read()\ndef read(path): return open(path)"
    run = execute(
        [
            f"sample = {{}}; exec(compile({library!r}, '/lib/sample.py', 'exec'), sample)",
            "sample['load']()",
            "print(sample['read']('costs.csv').readline())",
        ]
    )
    assert (errors(run), printed(run)) == ([(2, "FileNotFoundError")], "age,charges")


def test_the_students_own_options_apply_to_the_file(execute):
    data = 'Costs\nname;cost\nZoë;"76,705"\nAl; \n'.encode("latin-1")
    read = "pd.read_csv('/content/costs.csv', sep=';', skiprows=1, encoding='latin-1')"
    run = execute(START + f"print({read}.values.tolist())", data=data)
    assert printed(run) == "[['Zoë', '76,705'], ['Al', ' ']]"


def test_a_copy_elsewhere_may_have_had_another_encoding(execute):
    cells = [
        START + "print(pd.read_csv('/home/al/insurance.csv').shape)",
        "pd.read_csv('insurance.csv')",
    ]
    run = execute(cells, data="name,cost\nZoë,7\n".encode("latin-1"))
    assert (printed(run), errors(run)) == ("(1, 2)", [(2, "UnicodeDecodeError")])


def test_a_missing_sample_submission_has_the_keys_of_the_test_file(warm_executor):
    files = {
        "train.csv": b"id,y,x\n1,no,5\n2,no,6\n3,yes,7\n",
        "test.csv": b"id,x\n4,1\n5,2\n6,3\n",
    }
    cell = START + "print(pd.read_csv('../input/sample_submission.csv').to_dict('list'))"
    run = warm_executor.run(dataclasses.replace(job([cell]), data_files=files))
    assert printed(run) == "{'id': [4, 5, 6], 'y': ['no', 'yes', 'no']}"


def test_several_files_are_found_by_near_names(warm_executor):
    files = {"train.csv": DATA, "test.csv": b"age,id\n1,2\n", "gender_submission.csv": b"a,b\n"}
    rows = {
        "/kaggle/input/costs/test.csv": 1,
        "C:/costs/Costs_Testing.csv": 1,
        "test (1).csv": 1,
        "costs-training-data.csv": 3,
        "../input/sample_submission.csv": 0,
    }
    missing = ["test_clean.csv", "submission.csv", "validation.csv", "other.csv"]
    cells = [START] + [f"print(len(pd.read_csv({name!r})))" for name in [*rows, *missing]]
    run = warm_executor.run(dataclasses.replace(job(cells), data_files=files))
    assert list(map(int, printed(run).split())) == list(rows.values())
    assert [name for _, name in errors(run)] == ["FileNotFoundError"] * len(missing)


def test_downloading_corpora_is_skipped(execute):
    nltk = {
        "nltk/__init__.py": b"from nltk.downloader import download",
        "nltk/downloader.py": b"class Downloader: download = None\ndownload = None",
    }
    run = execute(
        ["import nltk; print(nltk.download('punkt'))", "!python -m spacy download en"], nltk
    )
    assert (run.errors, printed(run), len(run.notes)) == ([], "True", 2)


def test_only_data_is_made_up(execute, server):
    run = execute(
        [
            START + "print(os.path.exists('results.csv'))",
            "open('model.pkl', 'rb')",
            f"import urllib.request; urllib.request.urlopen('{server.url}/page')",
        ]
    )
    assert printed(run) == "False"
    assert errors(run) == [(2, "FileNotFoundError"), (3, "URLError")]


def test_without_data_a_missing_file_is_an_error(execute):
    assert errors(execute(START + "pd.read_csv('a.csv')", data=None)) == [(1, "FileNotFoundError")]


def test_a_copy_that_was_handed_in_is_used_as_it_is(execute):
    files = {"insurance.csv": b"a;b\n1;2\n", "data/Mine.csv": b"c\n1\n", "../escape.csv": b""}
    run = execute(
        [
            START + "print(*pd.read_csv('insurance.csv', sep=';'))",
            "print(*pd.read_csv('/content/insurance.csv', sep=';'))",
            "print(*pd.read_csv(r'D:\\work\\mine.csv'))",
            "print('escape.csv' in os.listdir('..'))",
        ],
        files,
    )
    assert printed(run).splitlines() == ["a b", "a b", "c", "False"]


def test_saving_to_a_folder_that_is_not_here_works_and_reads_back(execute):
    run = execute(r"""
        import joblib, os, pickle, shutil, numpy as np, pandas as pd, matplotlib.pyplot as plt
        os.makedirs("/content/drive/out", exist_ok=True)
        pd.DataFrame({"saved": [1]}).to_csv("/content/drive/out/clean.csv", index=False)
        print(*pd.read_csv("/content/drive/out/clean.csv"))
        shutil.copy("/content/drive/out/clean.csv", "/content/copy.csv")
        assert os.path.getsize("/content/copy.csv")
        os.remove("/content/copy.csv")
        joblib.dump(1, "models/best.pkl")
        print(joblib.load("models/best.pkl"))
        with open(r"C:\Users\me\model.pkl", "wb") as file:
            pickle.dump(2, file)
        print(pickle.load(open("model.pkl", "rb")))
        np.savetxt("../../results/a.txt", [3])
        print(np.loadtxt("../../results/a.txt"))
        plt.figure(figsize=(1, 1)).savefig("C:/Users/me/figures/plot.png")
    """)
    assert (run.errors, printed(run).split()) == ([], ["saved", "1", "2", "3.0"])
    assert len(run.notes) >= 5


def test_a_picture_that_was_not_handed_in_is_no_error(execute):
    run = execute("""
        from IPython.display import Image
        import matplotlib.pyplot as plt, PIL.Image
        display(Image("diagram.png"), Image(filename="images/photo.jpg"))
        plt.imread("/content/a.png"), PIL.Image.open("b.jpeg")
    """)
    assert (run.errors, len(run.notes)) == ([], 4)
    assert pictures(run) >= 1


def test_installing_is_skipped(execute):
    run = execute(
        [
            "!pip install -q sample",
            "%pip install sample",
            "pip install sample --upgrade",
            "%conda install sample",
            "import subprocess, sys\n!{sys.executable} -m pip install sample",
            "subprocess.check_call([sys.executable, '-m', 'pip', 'install', 'x'])",
            "import os; assert os.system('apt-get -y install sample') == 0",
        ]
    )
    assert (run.errors, printed(run)) == ([], "")
    assert [note.cell for note in run.notes] == [1, 2, 3, 4, 5, 6, 7]
