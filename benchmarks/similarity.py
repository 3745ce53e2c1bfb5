"""Time the search for shared code, and see whether it finds renamed copies.

    python benchmarks/similarity.py [--students 1000]
    python benchmarks/similarity.py --notebooks FOLDER

The first makes up a class in which 2% have copied. The second takes real notebooks, which it
reads and never runs: it lists the pairs flagged among them, then adds a renamed copy of each.
"""

import argparse
import random
import re
import time
from pathlib import Path

from grader.intake.notebook import Cell
from grader.intake.reading import read_notebook
from grader.similarity import find_similar

COLUMNS = ["age", "sex", "bmi", "children", "smoker", "region", "charges"]
MODELS = ["LinearRegression", "DecisionTreeRegressor", "RandomForestRegressor", "SVR", "Ridge"]
STATEMENTS = [
    "{v} = df.groupby('{a}')['{b}'].mean().sort_values()",
    "sns.boxplot(x='{a}', y='{b}', data=df)",
    "sns.scatterplot(data=df, x='{a}', y='{b}', hue='smoker')",
    "plt.figure(figsize=({n}, 6))",
    "plt.title('{a} against {b}')\nplt.show()",
    "print(df['{a}'].value_counts())",
    "df['{a}'] = LabelEncoder().fit_transform(df['{a}'])",
    "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state={n})",
    "{v} = {model}()\n{v}.fit(X_train, y_train)\npred = {v}.predict(X_test)",
    "print('R2 is', r2_score(y_test, pred), mean_absolute_error(y_test, pred))",
    "{v} = cross_val_score({model}(), X, y, cv={n}).mean()",
    "for column in ['{a}', '{b}']:\n    df[column].hist(bins={n})",
]
# Names that are assigned, looped over or defined at the start of a line.
CHOSEN = re.compile(r"^(?:([\w, ]+)=(?!=)|\s*for ([\w, ]+) in |def (\w+))", re.MULTILINE)


def made_up(seed: int) -> list[Cell]:
    """About 2,500 tokens from a small stock of idioms, so that all students overlap."""
    pick = random.Random(seed)

    def statement() -> str:
        a, b = pick.sample(COLUMNS, 2)
        blanks = {"v": f"v{pick.randrange(99)}", "n": pick.randrange(3, 12)}
        return pick.choice(STATEMENTS).format(a=a, b=b, model=pick.choice(MODELS), **blanks)

    sources = ("\n".join(statement() for _ in range(4)) for _ in range(35))
    return [Cell(number=n, kind="code", source=source) for n, source in enumerate(sources, 1)]


def renamed(cells: list[Cell]) -> list[Cell]:
    """Every chosen name replaced wherever it stands as a word, careless of strings."""
    code = [cell for cell in cells if cell.kind == "code"]
    found = CHOSEN.findall("\n".join(cell.source for cell in code))
    chosen = sorted({name for match in found for name in re.findall(r"\w+", " ".join(match))})
    new = {name: f"renamed_{number}" for number, name in enumerate(chosen)}
    word = re.compile(r"(?<![.\w'\"])\w+")
    return [
        cell.model_copy(update={"source": word.sub(lambda m: new.get(m[0], m[0]), cell.source)})
        for cell in code
    ]


def compare(code: dict[str, list[Cell]], originals: list[str]) -> None:
    copies = {f"{name} copy": renamed(code[name]) for name in originals}
    start = time.perf_counter()
    pairs = find_similar(code | copies, [], None)
    seconds = time.perf_counter() - start
    found = sum(pair.second == f"{pair.first} copy" for pair in pairs)
    print(f"{len(code) + len(copies)} submissions in {seconds:.2f} s")
    print(f"Renamed copies flagged: {found} of {len(copies)}. Other pairs: {len(pairs) - found}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--notebooks", type=Path, help="a folder of .ipynb files")
    options = parser.parse_args()
    if options.notebooks:
        paths = sorted(options.notebooks.glob("*.ipynb"))
        code = {path.stem: read_notebook(path.read_bytes(), path.name).cells for path in paths}
        for pair in find_similar(code, [], None):
            print(f"Flagged as they are: {pair.first} and {pair.second} ({pair.share:.0%})")
        compare(code, list(code))
    else:
        copied = max(options.students // 50, 1)
        code = {f"sample-{seed}": made_up(seed) for seed in range(options.students - copied)}
        compare(code, list(code)[:copied])


if __name__ == "__main__":
    main()
