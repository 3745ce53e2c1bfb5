"""Measure how well suggested points agree with people's marks of short answers.

    python benchmarks/suggestions.py ANSWERS.csv [--fit]

The file is the data of Mohler, Bunescu and Mihalcea (ACL 2011) as one table, with the columns
question_id, question, model_answer, answer and score (the mean of two markers, out of 5).
The first, third, fifth... questions choose the settings; `--fit` prints the weights that they
give. Only the other questions are reported. Needs the `suggestions` extra.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

from grader.review.written import sentence_model
from grader.review.written.comparison import Comparison

MARKED = 8
DRAWS = 20
OUT_OF = 5

Question = tuple[Comparison, str, np.ndarray]


def questions(path: str, first: int) -> Iterator[Question]:
    table = pd.read_csv(path, dtype={"question_id": str})
    for _, rows in list(table.groupby("question_id", sort=False))[first::2]:
        answers = Comparison(list(rows.answer), sentence_model.load(), rows.question.iloc[0])
        yield answers, rows.model_answer.iloc[0], rows.score.to_numpy() / OUT_OF


def weights(tuning: list[Question], with_model: bool) -> list[float]:
    features = np.vstack([answers.features(model * with_model) for answers, model, _ in tuning])
    shares = np.concatenate([shares - shares.mean() for *_, shares in tuning])
    return np.linalg.lstsq(features, shares, rcond=None)[0].round(2).tolist()


def agreement(reported: list[Question], with_model: bool, seed: int | None) -> tuple[float, float]:
    """The correlation over all unmarked answers, and the mean error in points.

    The marked answers are drawn by the seed; with none, they are the first that the page shows.
    """
    chance = np.random.default_rng(seed)
    pairs = []
    for answers, model, shares in reported:
        order = answers.order() if seed is None else chance.permutation(len(shares))
        marked = {at: shares[at] for at in order[:MARKED]}
        for at in order[MARKED:]:
            halves = round(2 * OUT_OF * answers.suggest(at, marked, model * with_model))
            pairs.append((halves / 2, OUT_OF * shares[at]))
    suggested, given = np.transpose(pairs)
    return np.corrcoef(suggested, given)[0, 1], np.abs(suggested - given).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("answers")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    chosen = list(questions(options.answers, first=0 if options.fit else 1))
    print(f"{len(chosen)} questions, {sum(len(shares) for *_, shares in chosen)} answers")
    for with_model in (True, False):
        print("With a model answer" if with_model else "Without")
        if options.fit:
            print(f"  weights: {weights(chosen, with_model)}")
        r, error = np.transpose([agreement(chosen, with_model, seed) for seed in range(DRAWS)])
        spread = f"{r.mean():.3f} ({r.min():.3f} to {r.max():.3f})"
        print(f"  {MARKED} at random: r = {spread}, mean error {error.mean():.2f} of {OUT_OF}")
        in_order, off = agreement(chosen, with_model, None)
        print(f"  the page's first {MARKED}: r = {in_order:.3f}, mean error {off:.2f}")


if __name__ == "__main__":
    main()
