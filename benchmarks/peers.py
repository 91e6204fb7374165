"""Times prefrank beside evalica, choix and arena-rank, on simulated votes.

usage: peers.py [SYSTEMS,VOTES ...]      (run it through ./run peers)

The peers are left out above 5,000 systems, where their dense matrices do not fit.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from peer_fits import PEERS

HERE = Path(__file__).resolve().parent
BIN = HERE.parent / "build" / "bin"
SIZES = ["32,160000", "200,2000000", "5000,500000", "50000,20000000"]


def write_votes(path: Path, systems: int, votes: int) -> None:
    random = np.random.default_rng(systems)
    scores = random.normal(0, 0.8, systems)
    a = random.integers(0, systems, votes)
    b = (a + random.integers(1, systems, votes)) % systems
    b_won = random.random(votes) > 1 / (1 + np.exp(scores[b] - scores[a]))
    names = [f"system{i:0{len(str(systems))}}" for i in range(systems)]
    columns = {
        "system_a": pd.Categorical.from_codes(a, names),
        "system_b": pd.Categorical.from_codes(b, names),
        "winner": pd.Categorical.from_codes(b_won.astype(int), ["a", "b"]),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def run(*command: str | Path, repeat: bool = True) -> tuple[str, float, float]:
    """A whole process's output, best seconds and peak megabytes."""
    # These two settings slow a current OpenBLAS down.
    env = {
        k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    }
    times: list[float] = []
    while not times or (repeat and len(times) < 7 and sum(times) < 3):
        start = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M", *command],
            capture_output=True,
            text=True,
            check=True,
            env=env,
        )
        times.append(time.perf_counter() - start)
    return done.stdout, min(times), int(done.stderr.split()[-1]) / 1024


def show(name: str, memory: float, file: float, process: float, peak: float, error: str) -> None:
    print(
        f"  {name:<24}{memory:10.4f}{file:11.4f}{process:10.3f}{peak:9.0f}{error:>11}", flush=True
    )


def compare(path: Path, with_peers: bool) -> None:
    print(f"  {'':<24} in memory  from file   process  peak MB  max error")
    in_memory = [float(x) for x in run(BIN / "study_fit", path, repeat=False)[0].split()]
    for name, intervals, memory in zip(
        ("prefrank", "prefrank, intervals"), ("none", "auto"), in_memory, strict=True
    ):
        out, seconds, peak = run(
            BIN / "prefrank", "rank", path, "--format", "json", "--intervals", intervals
        )
        show(name, memory, seconds, seconds, peak, "")
    ours = {system["name"]: system["score"] for system in json.loads(out)["systems"]}
    for name in PEERS if with_peers else []:
        command = (sys.executable, HERE / "peer_fits.py", name, path)
        out, seconds, peak = run(*command)
        if seconds < 8:  # Repeats in one process leave out imports and compilation.
            out = run(*command, "repeat", repeat=False)[0]
        found = json.loads(out)
        error = max(abs(score - ours[system]) for system, score in found["scores"].items())
        show(name, found["memory"], found["file"], seconds, peak, f"{error:.1e}")


def main() -> None:
    for size in sys.argv[1:] or SIZES:
        systems, votes = (int(x) for x in size.split(","))
        print(f"{systems} systems, {votes} votes (seconds)")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "votes.csv"
            write_votes(path, systems, votes)
            compare(path, with_peers=systems <= 5000)


if __name__ == "__main__":
    main()
