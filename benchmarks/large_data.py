"""Measures the trace, lineage and par on 100,000 messages and on 1,000 columns.

    python benchmarks/large_data.py [--messages N] [--columns N]

The data is simulated. Each notebook fits one model fairly and one after a leak, and the benchmark
fails unless every call is traced and just that leak is found. Linux only.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from grader.authoring.documents import notebook_text
from grader.execution import bounds
from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor
from grader.grading import marking
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
from grader.intake.reading import read_notebook

WIDE_ROWS = 5000
RUBRIC = """{format: 1, name: large, title: Large, task: classification,
  data: {file: large.csv, target: label}, criteria: [
  {id: leakage, title: Leakage, points: 1, check: leakage},
  {id: par, title: Score, points: 1, check: score, family: any, metric: f1, within: 0.05}]}"""
NOTEBOOK = """
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

table = pd.read_csv("large.csv").sample(frac=1, random_state=0).reset_index(drop=True)
X, y, step = {features}, table["label"], {step}()
a, b, ya, yb = train_test_split(X, y, random_state=0)
fair = LogisticRegression().fit(step.fit_transform(a), ya)
print(f1_score(yb, fair.predict(step.transform(b))))
a, b, ya, yb = train_test_split({step}().fit_transform(X), y, random_state=1)
print(f1_score(yb, LogisticRegression().fit(a, ya).predict(b)))
"""


def messages(count, random):
    words = np.array(["".join(w) for w in random.choice([*"abcdefghijklmnop"], (20_000, 6))])
    label = random.random(count) < 0.2
    chosen = (len(words) ** random.random((count, 15))).astype(int)
    chosen[:, :2] = random.integers(100, 140, (count, 2)) + 30 * label[:, np.newaxis]
    texts = [f"{' '.join(row).capitalize()}!" for row in words[chosen]]
    code = NOTEBOOK.format(features='table["text"].str.lower().str[:-1]', step="TfidfVectorizer")
    return pd.DataFrame({"label": label.astype(int), "text": texts}), code


def columns(count, random):
    values = random.normal(size=(WIDE_ROWS, count)).round(3)
    label = values[:, :: max(1, count // 5)].sum(axis=1) + random.normal(size=WIDE_ROWS) > 0
    code = NOTEBOOK.format(features='table.drop(columns="label")', step="StandardScaler")
    return pd.DataFrame(values).add_prefix("x").assign(label=label.astype(int)), code


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def measure(folder, code):
    """Runs in a process of its own, so that the peak memory is this case's."""
    os.environ["GRADER_CACHE"] = str(folder / "cache")
    loaded = LoadedAssignment(folder / "large.yaml", Options(data=folder / "large.csv"))
    _, loading = timed(lambda: loaded.dataset)
    notebook = read_notebook(notebook_text([("code", code)]).encode(), "large.ipynb")
    with LocalExecutor(find_environment(None, None), "required") as executor:
        run = executor.run(loaded.job(notebook, {}))
    given = (notebook, run, loaded.rubric, loaded.dataset, [])
    (_, cold), (facts, warm) = (timed(lambda: marking.gather(*given)) for _ in range(2))
    result = marking.mark(facts, loaded.rubric, "sample", "large.ipynb")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"  trace {len(run.trace) / bounds.MB:.0f} of {bounds.TRACE_BYTES // bounds.MB} MB; CPU "
        f"seconds: data {loading:.1f}, par {cold - warm:.1f}, lineage and other facts {warm:.1f}; "
        f"the grader's peak memory {peak:.0f} MB\n"
        f"  {facts.traced_calls} of {facts.model_calls} calls traced. {result.criteria[1].message}"
    )
    return (
        not (result.errors or result.flags)
        and facts.traced_calls == facts.model_calls
        and [(leak.kind, leak.line) for leak in facts.leaks] == [("preprocessing", 14)]
        and result.criteria[1].status == "passed"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--messages", type=int, default=100_000, help="0 skips this part")
    parser.add_argument("--columns", type=int, default=1000, help="0 skips this part")
    options = parser.parse_args()
    for simulate, size in ((messages, options.messages), (columns, options.columns)):
        if not size:
            continue
        print(f"{size:,} {simulate.__name__}", flush=True)
        table, code = simulate(size, np.random.default_rng(0))
        with (
            tempfile.TemporaryDirectory() as scratch,
            ProcessPoolExecutor(1, get_context("spawn")) as pool,
        ):
            table.to_csv(Path(scratch, "large.csv"), index=False)
            Path(scratch, "large.yaml").write_text(RUBRIC, encoding="utf-8")
            if not pool.submit(measure, Path(scratch), code).result():
                sys.exit("The marks are wrong.")


if __name__ == "__main__":
    main()
