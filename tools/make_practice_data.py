"""Write the simulated practice data: `python tools/make_practice_data.py`.

Every row is invented by the formulas below. The tables have the columns of the real data and teach
the same broad lessons, but they say nothing about real people or songs.
"""

from pathlib import Path

import numpy as np
import pandas as pd

ASSIGNMENTS = Path(__file__).resolve().parents[1] / "assignments"
SEED = 7


def insurance(rng: np.random.RandomState, rows: int = 800) -> pd.DataFrame:
    """Charges curve upwards with age and jump for smokers with a high BMI: a line misses both."""
    age = rng.randint(18, 65, rows)
    bmi = rng.normal(30.5, 6, rows).clip(16, 52).round(2)
    children = rng.choice(6, rows, p=[0.42, 0.25, 0.18, 0.11, 0.03, 0.01])
    smoker = rng.rand(rows) < 0.22
    high_bmi = 1 / (1 + np.exp(-2 * (bmi - 30)))
    usual = 900 + 3.4 * age**2 + 550 * children + smoker * (2000 + 420 * bmi + 19_000 * high_bmi)
    # No column foretells an illness, so no honest model is perfect.
    illness = (rng.rand(rows) < 0.08) * rng.uniform(5000, 16_000, rows)
    return pd.DataFrame(
        {
            "age": age,
            "sex": rng.choice(["female", "male"], rows),
            "bmi": bmi,
            "children": children,
            "smoker": np.where(smoker, "yes", "no"),
            "region": rng.choice(["northeast", "northwest", "southeast", "southwest"], rows),
            "charges": (usual * rng.lognormal(0, 0.06, rows) + illness).round(2),
        }
    )


def hits(rng: np.random.RandomState, rows: int = 1000) -> pd.DataFrame:
    """Hits are loud, danceable and sung. Many flops are pop songs too, and hard to tell apart."""
    target = rng.permutation(np.arange(rows) % 2)
    hit = target == 1
    pop = rng.rand(rows) < np.where(hit, 0.99, 0.5)
    quiet = ~pop & (rng.rand(rows) < 0.4)
    instrumental = ~pop & (rng.rand(rows) < 0.7)

    def share(mean: float | np.ndarray, firmness: float) -> np.ndarray:
        return rng.beta(mean * firmness, (1 - mean) * firmness, rows).round(3)

    energy = share(np.select([pop, quiet], [0.68, 0.25], 0.85), 9)
    duration = rng.lognormal(np.log(np.where(hit, 215_000, 245_000)), np.where(hit, 0.16, 0.3))
    muffling = rng.gamma(3, np.select([hit, quiet], [0.6, 3], 1.2))
    numbers = [f"{number:04d}" for number in range(1, rows + 1)]
    return pd.DataFrame(
        {
            "track": [f"Simulated song {number}" for number in numbers],
            "artist": [f"Simulated artist {number}" for number in rng.randint(1, 300, rows)],
            "uri": [f"simulated:{number}" for number in numbers],
            "danceability": share(np.select([hit, pop], [0.66, 0.55], 0.38), 12),
            "energy": energy,
            "key": rng.randint(0, 12, rows),
            "loudness": (-1 - 9 * (1 - energy) - muffling).round(3),
            "mode": (rng.rand(rows) < 0.65).astype(int),
            "speechiness": (0.02 + rng.beta(1, 11, rows)).round(4),
            "acousticness": share(np.where(quiet, 0.8, 0.15), 4),
            "instrumentalness": share(np.where(instrumental, 0.75, 0.005), 8),
            "liveness": share(0.2, 7),
            "valence": share(np.where(hit, 0.5, 0.38), 5),
            "tempo": rng.normal(122, 28, rows).clip(50, 210).round(3),
            "duration_ms": duration.astype(int),
            "time_signature": rng.choice([3, 4, 5], rows, p=[0.07, 0.91, 0.02]),
            "chorus_hit": (14 + rng.gamma(2.5, 11, rows)).round(3),
            "sections": (duration / 23_000 + rng.normal(0, 1.2, rows)).round().clip(2).astype(int),
            "target": target,
        }
    )


TABLES = {"insurance": insurance, "hits": hits}


def practice_csv(name: str) -> str:
    # RandomState, unlike default_rng, promises the same numbers in every numpy release.
    table = TABLES[name](np.random.RandomState(SEED))
    return str(table.to_csv(index=False, lineterminator="\n"))


if __name__ == "__main__":
    for name in TABLES:
        path = ASSIGNMENTS / name / "practice.csv"
        path.write_text(practice_csv(name), encoding="utf-8", newline="\n")
        print(f"Wrote {path}")
