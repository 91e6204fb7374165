"""Fits one file with one peer, and prints its times and scores as JSON.

usage: peer_fits.py PEER VOTES [repeat]

Each peer reads with pandas' fastest engine and fits to a tolerance of about 1e-6.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

# Prepares a table in the peer's own input form, and returns the fit to be timed.
Fit = Callable[[], tuple[Any, Any]]
Peer = Callable[[Any], Fit]


def coded(table: Any) -> tuple[Any, Any, Any]:
    """The systems' names, then each vote's winner and loser as numbers."""
    codes, names = pd.factorize(pd.concat([table.system_a, table.system_b]))
    a, b = np.split(codes, 2)
    first = (table.winner == "a").to_numpy()
    return names, np.where(first, a, b), np.where(first, b, a)


def evalica_peer() -> Peer:
    import evalica

    def prepare(table: Any) -> Fit:
        names, winners, losers = coded(table)
        outcomes = [evalica.Winner.X] * len(table)
        index = pd.RangeIndex(len(names))

        def fit() -> tuple[Any, Any]:
            found = evalica.bradley_terry(winners, losers, outcomes, index=index, limit=10000)
            return names, np.log(found.scores.sort_index().to_numpy())

        return fit

    return prepare


def choix_peer() -> Peer:
    import choix

    def prepare(table: Any) -> Fit:
        names, winners, losers = coded(table)
        pairs = list(zip(winners.tolist(), losers.tolist(), strict=True))
        return lambda: (names, choix.ilsr_pairwise(len(names), pairs, tol=1e-6))

    return prepare


def choix_matrix_peer() -> Peer:
    """Tuned by hand: NumPy counts the votes, and choix sees only the matrix."""
    import choix

    def prepare(table: Any) -> Fit:
        names, winners, losers = coded(table)
        n = len(names)

        def fit() -> tuple[Any, Any]:
            wins = np.bincount(winners * n + losers, minlength=n * n).reshape(n, n)
            return names, choix.ilsr_pairwise_dense(wins.astype(float), tol=1e-6)

        return fit

    return prepare


def arena_rank_peer() -> Peer:
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset

    def prepare(table: Any) -> Fit:
        table = table.assign(winner="model_" + table.winner)

        def fit() -> tuple[Any, Any]:
            data = PairDataset.from_pandas(table, competitor_cols=["system_a", "system_b"])
            model = BradleyTerry(len(data.competitors), ftol=1e-13).fit(data)
            return data.competitors, np.asarray(model.params["ratings"])

        return fit

    return prepare


PEERS = {
    "evalica": evalica_peer,
    "choix": choix_peer,
    "choix-matrix": choix_matrix_peer,
    "arena-rank": arena_rank_peer,
}


def main() -> None:
    prepare = PEERS[sys.argv[1]]()
    from_file: list[float] = []
    in_memory: list[float] = []
    while not from_file or (len(sys.argv) > 3 and len(from_file) < 5 and sum(from_file) < 8):
        start = time.perf_counter()
        fit = prepare(pd.read_csv(sys.argv[2], engine="pyarrow"))
        ready = time.perf_counter()
        names, scores = fit()
        end = time.perf_counter()
        from_file.append(end - start)
        in_memory.append(end - ready)
    centred = dict(zip(names, (scores - scores.mean()).tolist(), strict=True))
    json.dump({"file": min(from_file), "memory": min(in_memory), "scores": centred}, sys.stdout)


if __name__ == "__main__":
    main()
