"""Installed packages add definitions, and a broken or clashing one is named."""

import sys

import pytest

from grader.definitions import METRICS, Metric, Registry, installed_plugins, registry
from grader.errors import InputError

METRIC = "from grader.definitions import Metric\nIT = Metric(name={!r}, label='It', tasks={!r})\n"
MEDIAN = METRIC.format("median_error", ("regression",))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a package with one entry point, and return a table that has not been read yet."""
    monkeypatch.syspath_prepend(tmp_path)
    modules = []

    def install(name, source, value=None):
        info = tmp_path / f"{name}-1.2.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[grader.metrics]\nit = {value or name}:IT\n")
        (tmp_path / f"{name}.py").write_text(source)
        modules.append(name)
        registry._entry_points.cache_clear()
        return Registry("grader.metrics", "metric", lambda it: isinstance(it, Metric), built_in)

    built_in = [METRICS["r2"]]
    yield install
    registry._entry_points.cache_clear()
    for name in modules:
        sys.modules.pop(name, None)


def test_a_plug_in_adds_a_definition_and_is_known_by_its_version(install):
    table = install("extra", MEDIAN)
    assert "extra 1.2" in map(str, installed_plugins())
    assert "extra" not in sys.modules
    assert list(table) == ["r2", "median_error"]
    assert (table.plugin_of("r2"), str(table.plugin_of("median_error"))) == (None, "extra 1.2")
    assert (table.label("median_error"), table.label("gone")) == ("It", "gone")


def test_an_entry_point_may_name_a_list(install):
    source = MEDIAN + "import dataclasses\nIT = [IT, dataclasses.replace(IT, name='second')]"
    assert list(install("extra", source)) == ["r2", "median_error", "second"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        ("IT = (", "SyntaxError"),
        ("", "has no attribute 'IT'"),
        ("IT = 3", "it is not a metric"),
        (METRIC.format("odd", "regression"), "tasks must be a tuple"),
        (METRIC.format("r2", ("regression",)), "'r2' is defined by both the grader and"),
    ],
)
def test_a_broken_plug_in_is_named_with_the_cause(install, source, cause):
    with pytest.raises(InputError, match=r"extra 1\.2") as raised:
        install("extra", source).get("r2")
    assert cause in str(raised.value)


def test_two_plug_ins_clash_unless_they_name_the_same_object(install):
    install("extra", MEDIAN)
    assert list(install("copied", "", value="extra")) == ["r2", "median_error"]
    with pytest.raises(InputError, match=r"both copied 1\.2 and rival 1\.2"):
        list(install("rival", MEDIAN))
