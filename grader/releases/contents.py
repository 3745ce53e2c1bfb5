"""One assignment as it is released: no reference, and no hidden criterion unless asked for."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import yaml

from grader.assignment.catalog import Assignment, criterion_files
from grader.assignment.data import load_dataset
from grader.assignment.dataset import Dataset
from grader.assignment.loading import parse_rubric
from grader.assignment.rubric import Rubric
from grader.errors import InputError
from grader.intake.collect import links_in, single
from grader.intake.files import is_litter
from grader.releases.output_files import Files, read
from grader.releases.requirements import NOTEBOOK_REQUIREMENTS, course_requirements, named_in


@dataclass(frozen=True)
class Contents:
    """The rubric and files of one assignment, as a release holds them."""

    rubric: Rubric
    rubric_text: str
    practice: bool
    materials: Files
    """What students work with: the handout, the starter, the data and what those name."""
    files: Files
    """Laid out as a course folder."""

    @property
    def optional_packages(self) -> set[str]:
        """Those that the handout, the starter, the rubric or their code name."""
        kinds = (".md", ".ipynb", ".py", ".yaml")
        return named_in(content for name, content in self.files.items() if name.endswith(kinds))


def contents_of(assignment: Assignment, data: str | Path | None, *, hidden: bool) -> Contents:
    dataset = load_dataset(assignment, data)
    materials = _materials(assignment)
    if dataset and "README.md" in materials:
        materials["README.md"] = _with_local_links(materials["README.md"], assignment, dataset)
    text = _rubric_text(assignment.rubric, dataset, materials, hidden)
    rubric = parse_rubric(text.encode("utf-8"), f"{assignment.rubric.name}, as released,")
    own = dict(materials)
    if dataset and rubric.data:
        materials |= dataset.files
        own |= dataset.other_files
        # Under its own name, simulated data is never taken for the real thing.
        own[(dataset.practice and rubric.data.practice) or dataset.file_name] = dataset.content
    if assignment.requirements:
        pins = course_requirements(assignment.requirements)
        own |= pins
        materials |= {name: pins[name] for name in pins if not is_litter(name)}
    files = {f"assignments/{rubric.name}/{name}": content for name, content in own.items()}
    files[f"rubrics/{rubric.name}.yaml"] = text.encode("utf-8")
    for criterion in rubric.criteria:
        for name, path in criterion_files(assignment, criterion).items():
            files[f"rubrics/{name}"] = read(path)
    for name in rubric.template.hidden_files if rubric.template else ():
        place = f"{rubric.name}/files/{name}"
        files[f"rubrics/{place}"] = read(assignment.rubric_path.parent / place)
    if assignment.reference and read(assignment.reference) in files.values():
        raise InputError(
            f"The starter, or a file that the tests need, is a copy of {assignment.reference}. "
            "A release never holds the reference."
        )
    return Contents(rubric, text, bool(dataset and dataset.practice), materials, files)


def _rubric_text(rubric: Rubric, dataset: Dataset | None, materials: Files, hidden: bool) -> str:
    """The released rubric, written afresh so that it has none of the instructor's comments."""
    if not hidden:
        rubric = rubric.model_copy(update={"criteria": [c.for_students() for c in rubric.criteria]})
    context = {"release": True, "hidden": hidden}
    document = rubric.model_dump(mode="json", exclude_unset=True, context=context)
    criteria = [entry for entry in document["criteria"] if hidden or not entry.get("hidden")]
    if not any(entry["points"] and not entry.get("bonus") for entry in criteria):
        raise InputError(f"Every point of {rubric.name} is hidden, so there is nothing to check.")
    document["criteria"] = criteria
    if rubric.requirements:
        document["requirements"] = NOTEBOOK_REQUIREMENTS
    if dataset and not dataset.practice:
        spec = document["data"]
        spec.pop("url", None)
        if spec.get("practice") not in materials:
            spec.pop("practice", None)
        spec["sha256"] = hashlib.sha256(dataset.content).hexdigest()
    if dataset and dataset.other_files:
        document["data"]["files"] = [
            {"file": name, "sha256": hashlib.sha256(content).hexdigest()}
            for name, content in dataset.other_files.items()
        ]
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)


def _materials(assignment: Assignment) -> Files:
    """The starter, the handout and what they name: never the folder, which may hold anything."""
    paths: dict[str, Path] = {}
    if assignment.starter:
        for name, file in single(assignment.starter).files.items():
            if isinstance(file.origin, Path):
                paths[name] = file.origin
    for page in filter(None, (assignment.handout, assignment.starter)):
        for link in links_in(read(page).decode("utf-8", "replace")):
            path, folder = (page.parent / link).resolve(), page.parent.resolve()
            if path.is_relative_to(folder) and path.is_file():
                paths[path.relative_to(folder).as_posix()] = path
    spec = assignment.rubric.data
    if spec and spec.practice and (assignment.folder / spec.practice).is_file():
        paths[spec.practice] = assignment.folder / spec.practice

    secrets = [assignment.rubric_path, *filter(None, [assignment.reference])]
    for criterion in assignment.rubric.criteria:
        given = () if criterion.hidden else criterion.for_students().needed_files()
        needed = criterion_files(assignment, criterion)
        secrets += [path for name, path in needed.items() if name not in given]
    kept_back = set(map(read, secrets))
    files = {
        name: content
        for name, path in paths.items()
        if (content := read(path)) not in kept_back
        and not name.endswith(".ipynb")  # A second notebook could be taken for the student's.
        and not any(map(is_litter, name.split("/")))
        and not (spec and name == spec.file)
    }
    if template := assignment.rubric.template:
        files |= {name: read(assignment.folder / name) for name in template.files}
    if assignment.starter:
        files["starter.ipynb"] = read(assignment.starter)
    if assignment.handout:
        files["README.md"] = _without_hidden_rows(read(assignment.handout), assignment.rubric)
    return files


def _with_local_links(handout: bytes, assignment: Assignment, dataset: Dataset) -> bytes:
    """Links to published data lead to the release's copy, unless that is only practice data."""
    spec = assignment.rubric.data
    assert spec
    for each in spec.files if dataset.practice else (spec, *spec.files):
        if each.url:
            handout = handout.replace(f"]({each.url})".encode(), f"]({quote(each.file)})".encode())
    return handout


def _without_hidden_rows(handout: bytes, rubric: Rubric) -> bytes:
    """A handout's table of marks starts each row with the criterion's id or title."""
    names = {name for each in rubric.criteria if each.hidden for name in (each.id, each.title)}
    names -= {each.title for each in rubric.criteria if not each.hidden}
    lines = handout.decode("utf-8-sig", "replace").splitlines(keepends=True)
    kept = (
        line
        for line in lines
        if not (line.lstrip().startswith("|") and line.split("|")[1].strip(" `*") in names)
    )
    return "".join(kept).encode("utf-8")
