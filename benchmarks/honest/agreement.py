"""Grades small honest notebooks, and counts those that are marked as a teacher would mark them.

    python benchmarks/honest/agreement.py --data-folder DATA [--only NAME ...] [--messages]

DATA holds insurance.csv and dataset-of-10s.csv. The notebooks and their labels are a language
model's work, and each label was written before its notebook first ran.

In the text files, `=== NAME ASSIGNMENT` starts a notebook. After a colon come the points that a
teacher would take off, such as `leakage 5, metrics 1-3`. `# %%` starts a code cell, `# %% md` a
Markdown cell, and `# %% use PART ...` stands for cells of `parts.txt`.
"""

import argparse
import re
import tempfile
from pathlib import Path

import nbformat

import grader

HERE = Path(__file__).parent
SETS = ("typical", "right", "mistakes", "classification", "clusters")
DATA = {"insurance": "insurance.csv", "hits": "dataset-of-10s.csv"}
GRAVE = 10


def sections(name):
    """Each heading of a text file, with the text under it."""
    _, *pieces = re.split(r"(?m)^=== (.*)\n", (HERE / f"{name}.txt").read_text("utf-8"))
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def cells(text, parts):
    pieces = re.split(r"(?m)^# %%(.*)\n", f"# %%\n{text}")[1:]
    for kind, source in zip(map(str.split, pieces[::2]), pieces[1::2], strict=True):
        for part in kind[1:]:
            yield from cells(parts[part], parts)
        if source.strip():
            new = nbformat.v4.new_markdown_cell if kind == ["md"] else nbformat.v4.new_code_cell
            yield new(source.strip())


def differences(result, label):
    """Each criterion that is marked otherwise, with the points that it wrongly loses."""
    ranges = {
        name: (float(low), float(high or low))
        for name, low, high in re.findall(r"([a-z-]+) ([\d.]+)(?:-([\d.]+))?", label)
    }
    for criterion in result.criteria:
        low, high = ranges.get(criterion.id, (0, 0))
        lost = criterion.max_points - criterion.points
        if not low <= lost <= high:
            yield criterion, lost - min(max(lost, low), high)


def report(name, result, label, messages):
    """Print what differs. Returns whether it agrees, and whether it loses much with no flag."""
    wrong = list(differences(result, label))
    for criterion, lost in wrong:
        print(f"{name}: {criterion.id} is {-lost:+g}. {criterion.message}")
    for each in result.criteria if messages else ():
        if each.status != "passed" or each.remarks:
            print(f"  {name}: {each.id} {each.status}.", each.message, each.hint, *each.remarks)
    for flag in result.flags:
        if flag.kind != "similar":
            print(f"  {name}: flag {flag.kind}. {flag.message}")
    is_grave = sum(max(lost, 0) for _, lost in wrong) > GRAVE and not result.doubtful
    return result.status == "graded" and not wrong, is_grave


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data-folder", type=Path, required=True)
    parser.add_argument("--only", nargs="+", help="names of notebooks or of sets")
    parser.add_argument("--messages", action="store_true", help="print all that lost or is advice")
    parser.add_argument("--keep", type=Path, help="a folder for the notebooks and their reports")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder, parts, labels = options.keep or Path(temporary), sections("parts"), {}
        for group in SETS:
            for heading, text in sections(group).items():
                name, assignment = heading.partition(":")[0].split()
                if not options.only or {name, group} & set(options.only):
                    labels.setdefault(assignment, {})[name] = group, heading.partition(":")[2]
                    (folder / assignment).mkdir(parents=True, exist_ok=True)
                    notebook = nbformat.v4.new_notebook(cells=list(cells(text, parts)))
                    for number, cell in enumerate(notebook.cells):
                        cell.id = f"cell-{number}"
                    nbformat.write(notebook, folder / assignment / f"{name}.ipynb")
        found = {}
        for assignment, named in labels.items():
            data = options.data_folder / DATA[assignment] if assignment in DATA else None
            out = folder / f"{assignment}-marks"
            for result in grader.grade(folder / assignment, assignment, out, data=data):
                if result.student in named:
                    group, label = named[result.student]
                    outcome = report(result.student, result, label, options.messages)
                    found.setdefault(group, []).append(outcome)
    for group, outcomes in found.items():
        agree, grave = map(sum, zip(*outcomes, strict=True))
        print(
            f"{group}: {agree} of {len(outcomes)} agree on every criterion; "
            f"{grave} wrongly lose over {GRAVE} points with no flag"
        )


if __name__ == "__main__":
    main()
