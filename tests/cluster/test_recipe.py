import dataclasses
import sys
from pathlib import Path

import pytest

from grader.errors import InputError
from grader.execution.environment import Environment, find_environment
from grader.grading.cluster import recipe as recipes
from grader.grading.cluster.recipe import Recipe, describe, differences, follow


def test_a_worker_with_other_packages_is_refused_by_name():
    recipe = describe(find_environment(None, None))
    assert follow(recipe).python == Path(sys.executable)
    versions = recipe.versions | {"pandas": "0.1", "unheard-of": "1"}
    del versions["numpy"]
    with pytest.raises(InputError) as refusal:
        follow(dataclasses.replace(recipe, versions=versions))
    for part in ("numpy, which the course lacks", ", not 0.1", "it lacks unheard-of"):
        assert part in str(refusal.value)


def test_a_given_python_must_be_on_the_worker_too(tmp_path):
    with pytest.raises(InputError, match="There is no Python"):
        follow(Recipe("linux", {}, str(tmp_path / "python"), {}))


def test_a_mac_can_use_linux_workers():
    mac = Recipe("darwin", {"python": "3.12", "appnope": "1", "pip": "24"}, None, {})
    assert differences(mac, "linux", {"python": "3.12", "pyseccomp": "1"}) == []
    assert differences(mac, "linux", {"python": "3.13"}) == ["it has python 3.13, not 3.12"]


def test_requirements_travel_with_their_includes_and_our_versions(tmp_path, monkeypatch):
    requirements = tmp_path / "course" / "one" / "requirements.txt"
    requirements.parent.mkdir(parents=True)
    requirements.write_text("-r ../base.txt\npandas", encoding="utf-8")
    (tmp_path / "course" / "base.txt").write_text("-r one/requirements.txt", encoding="utf-8")
    built = Environment(tmp_path / "cache" / "python", "", requirements)
    monkeypatch.setattr(recipes, "installed", lambda _: ("linux", {"python": "3.9", "pandas": "1"}))
    seen = {}

    def build(python, file):
        seen.update({path.name: path.read_text("utf-8") for path in file.parent.iterdir()})
        seen["asked"] = seen.pop(file.name)
        return built

    monkeypatch.setattr(recipes, "find_environment", build)
    follow(describe(built))
    assert seen == {
        "asked": "-r requirements.txt\n-c pins.txt\n",
        "requirements.txt": "-r requirements-2.txt\npandas",
        "requirements-2.txt": "-r requirements.txt",
        "pins.txt": "pandas==1",
        ".python-version": "3.9",
    }
