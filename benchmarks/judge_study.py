"""Measures the from-scratch judge on the shared data, through the command.

snr       the SNR test: four continuous noise classes, fresh mixes
classes   the same on all seven classes, with half the steps
ablation  the two heads on and off, three seeds, with clean and with rating-like labels
mushra    codec_mushra, cross-validated by sentence
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("PREFRANK_SHARED", ROOT.parent / "shared")) / "data"
CONTINUOUS = ("rain", "sea_waves", "helicopter", "chainsaw")
HEADS = {
    "full": [],
    "no impairment head": ["--no-impairment"],
    "no NMR head": ["--no-nmr"],
    "neither": ["--no-impairment", "--no-nmr"],
}
RATING_ERROR_DB = 3  # Of each clip's rating. About 85% of the labels stay right.

Row = dict[str, Any]


@dataclass
class Study:
    command: str
    device: str
    jobs: int
    folder: Path

    def run(self, *words: object) -> Any:
        line = [self.command, *map(str, words), "--format", "json"]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return json.loads(done.stdout)

    def train_and_test(self, name: str, pairs: Path, *flags: object, jobs: int = 1) -> list[Row]:
        where = ["--device", self.device, "--threads", max(1, (os.cpu_count() or 1) // jobs)]
        model = self.folder / f"{name}.safetensors"
        start = time.perf_counter()
        self.run("train", pairs, "--out", model, *flags, *where)
        took = {"seconds": time.perf_counter() - start}
        return [row | took for row in self.run("evaluate", model, pairs, *where)["accuracy"]]

    def snr_pairs(self, name: str, classes: tuple[str, ...]) -> Path:
        table = self.folder / name / "pairs.csv"
        if not table.exists():
            noise = [path for kind in classes for path in DATA.glob(f"noise/{kind}*.flac")]
            sizes = ["--train", 2000, "--validation", 500, "--test", 3000]
            self.run("pairs", "snr", DATA / "speech", *noise, "--out", table.parent, *sizes)
        return table


def snr(
    study: Study, name: str = "snr", classes: tuple[str, ...] = CONTINUOUS, steps: int = 20000
) -> None:
    for row in study.train_and_test(
        name, study.snr_pairs(name, classes), "--remix", "--steps", steps
    ):
        print(name, {k: round(v, 4) if isinstance(v, float) else v for k, v in row.items()})


def with_rating_noise(table: Path) -> Path:
    """Noisy labels in every split. The test pairs also stay as they were, in other groups."""
    draw = random.Random(1)
    with table.open() as source:
        rows = list(csv.DictReader(source))
    changed = table.with_name("noisy.csv")
    with changed.open("w") as out:
        writer = csv.DictWriter(out, list(rows[0]))
        writer.writeheader()
        for row in rows:
            gap = float(row["margin"]) * (1 if row["winner"] == "a" else -1)
            gap += draw.gauss(0, RATING_ERROR_DB) - draw.gauss(0, RATING_ERROR_DB)
            writer.writerow(row | {"winner": "ab"[gap < 0], "kind": row["kind"] + ", noisy"})
            if row["split"] == "test":
                writer.writerow(row)
    return changed


def ablation(study: Study) -> None:
    clean = study.snr_pairs("snr", CONTINUOUS)
    tables = {"clean": clean, "noisy": with_rating_noise(clean)}
    runs = list(product(tables, HEADS, (1, 2, 3)))

    def one(run: tuple[str, str, int]) -> list[Row]:
        flags = [
            *HEADS[run[1]],
            "--seed",
            run[2],
            "--excerpt",
            0,
            "--steps",
            1000,
            "--validations",
            5,
        ]
        return study.train_and_test(str(run), tables[run[0]], *flags, jobs=study.jobs)

    found: dict[tuple[str, str, str], list[float]] = {}
    with ThreadPoolExecutor(study.jobs) as pool:
        for (labels, heads, _), rows in zip(runs, pool.map(one, runs), strict=True):
            for row in rows:
                found.setdefault((labels, row["group"], heads), []).append(100 * row["accuracy"])
    for (labels, group, heads), values in sorted(found.items()):
        spread = f"{statistics.mean(values):.1f}, sd {statistics.stdev(values):.1f}"
        print(f"trained on {labels} labels | {group} | {heads} | {spread}")


def mushra(study: Study, folds: int = 4) -> None:
    def one(run: tuple[int, int]) -> list[Row]:
        table = study.folder / f"mushra-{run[0]}-{run[1]}.csv"
        split = ["--uses", 0, "--folds", folds, "--fold", run[1]]
        study.run("pairs", "ratings", DATA / "codec_mushra/ratings.csv", "--out", table, *split)
        return study.train_and_test(table.stem, table, "--rate", run[0], jobs=study.jobs)

    for rate in (16000, 24000):
        with ThreadPoolExecutor(study.jobs) as pool:
            runs = [(rate, fold + 1) for fold in range(folds)]
            rows = [row for found in pool.map(one, runs) for row in found]
        for group in sorted({row["group"] for row in rows}):
            own = [row for row in rows if row["group"] == group]
            pairs = sum(row["pairs"] for row in own)
            mean = sum(row["accuracy"] * row["pairs"] for row in own) / pairs
            each = ", ".join(f"{100 * row['accuracy']:.1f}" for row in own)
            print(
                f"codec_mushra at {rate} Hz | {group} | {pairs} pairs | {100 * mean:.1f} ({each})"
            )


PARTS: dict[str, Callable[[Study], None]] = {
    "snr": snr,
    "classes": lambda study: snr(study, "classes", ("",), 10000),
    "ablation": ablation,
    "mushra": mushra,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--command", default=str(ROOT / "build/bin/prefrank"))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--jobs", type=int, default=1, help="short runs at once")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        study = Study(args.command, args.device, args.jobs, Path(folder))
        for part in args.parts:
            PARTS[part](study)


if __name__ == "__main__":
    main()
