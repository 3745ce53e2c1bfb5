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
import socket, sys
socket.setdefaulttimeout(30)
sys.path.insert(0, sys.argv[1])
import nltk
nltk.download(sys.argv[3:], download_dir=sys.argv[2], quiet=True, raise_on_error=True)
"""


def nltk_corpora(builder: Builder, python: Path, packages: Path, *, mirrored: bool) -> Path:
    """The folder for `NLTK_DATA`. `packages` holds an nltk that `python` can import.

    conda-forge's copy takes minutes, so it is the last resort. But a `mirrored` site, which has its
    own source of packages, often reaches nothing else.
    """

    def build(folder: Path) -> None:
        folder.mkdir()
        micromamba = shutil.which("micromamba")
        if not (micromamba and mirrored):
            names = [Path(each).name for each in CORPORA]
            try:
                builder.run([python, "-I", "-c", _DOWNLOAD, packages, folder, *names], folder)
                return
            except BuildError:
                if not micromamba:
                    raise
                shutil.rmtree(folder)
                folder.mkdir()
        _from_conda_forge(builder, micromamba, folder)

    return builder.once("nltk's corpora", [each.encode() for each in CORPORA], build)


def _from_conda_forge(builder: Builder, micromamba: str, folder: Path) -> None:
    """Unpack the whole package, and keep the usual corpora."""
    scratch = folder / "conda"
    create = "create --yes --quiet --download-only --no-deps --override-channels -c conda-forge"
    places = ("--root-prefix", scratch, "--prefix", scratch / "unused")
    # micromamba locks every package cache that it knows, so it is told of one alone.
    cache = scratch / "packages"
    command: list[str | Path] = [micromamba, *create.split(), "nltk_data", *places]
    builder.run(command, folder, CONDA_PKGS_DIRS=str(cache))
    for name in CORPORA:
        found = [p for end in ("", ".zip") for p in cache.glob(f"**/nltk_data/{name}{end}")]
        if not found:
            raise BuildError(f"conda-forge's nltk_data lacks {name}.")
        for path in {each.resolve() for each in found}:
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.move(path, (folder / name).with_name(path.name))
    shutil.rmtree(scratch)
    vader = folder / "sentiment" / "vader_lexicon"  # nltk reads this one only from its zip.
    shutil.make_archive(str(vader), "zip", vader.parent, vader.name)
