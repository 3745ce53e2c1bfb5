"""nltk's usual corpora, which notebooks cannot download for themselves."""

import shutil
from pathlib import Path

from grader.execution.building import Builder, BuildError

CORPORA = (
    "chunkers/maxent_ne_chunker",
    "corpora/omw-1.4",
    "corpora/stopwords",
    "corpora/wordnet",
    "corpora/words",
    "sentiment/vader_lexicon",
    "taggers/averaged_perceptron_tagger",
    "taggers/universal_tagset",
    "tokenizers/punkt",
)
_DOWNLOAD = """
import sys
sys.path.insert(0, sys.argv[1])
import nltk
nltk.download(sys.argv[3:], download_dir=sys.argv[2], quiet=True, raise_on_error=True)
"""


def nltk_corpora(builder: Builder, python: Path, packages: Path) -> Path:
    """The folder for `NLTK_DATA`. `packages` holds an nltk that `python` can import.

    A machine with micromamba takes conda-forge's copy, since a site that mirrors its packages
    often reaches nothing else. Any other uses nltk's own downloader.
    """

    def build(folder: Path) -> None:
        folder.mkdir()
        if micromamba := shutil.which("micromamba"):
            _from_conda_forge(builder, micromamba, folder)
        else:
            names = [Path(each).name for each in CORPORA]
            builder.run([python, "-I", "-c", _DOWNLOAD, packages, folder, *names], folder)

    return builder.once("nltk's corpora", [each.encode() for each in CORPORA], build)


def _from_conda_forge(builder: Builder, micromamba: str, folder: Path) -> None:
    """Install the whole package with a package cache of its own, and keep the usual corpora."""
    scratch = folder / "conda"
    create = "create --yes --quiet --no-deps --override-channels --channel conda-forge nltk_data"
    places = ("--root-prefix", scratch, "--prefix", scratch / "data")
    builder.run([micromamba, *create.split(), *places], folder)
    for name in CORPORA:
        found = [p for end in ("", ".zip") for p in scratch.glob(f"data/**/nltk_data/{name}{end}")]
        if not found:
            raise BuildError(f"conda-forge's nltk_data lacks {name}.")
        for path in {each.resolve() for each in found}:
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.move(path, (folder / name).with_name(path.name))
    shutil.rmtree(scratch)
    vader = folder / "sentiment" / "vader_lexicon"  # nltk reads this one only from its zip.
    shutil.make_archive(str(vader), "zip", vader.parent, vader.name)
