"""Times all-pairs scoring in PyTorch: summed probabilities, from host arrays to the table.

usage: torch_pairs.py [--device cpu|cuda] [--clips N] [--systems N] [--compile]

Like prefrank, it sorts the clips by system and scores each pair once. It tries several chunk
sizes, warm, and prints "form<TAB>milliseconds" for the best: the median of its repeats.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

Kernel = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]


def in_place(score_a: Tensor, var_a: Tensor, score_b: Tensor, var_b: Tensor) -> Tensor:
    """For each clip b, the chances of all clips a against it, with only two temporaries."""
    sharpness = (var_b[:, None] + var_a).rsqrt_().clamp_(1 / 2.0, 1 / 0.6)
    return (score_a - score_b[:, None]).mul_(sharpness).sigmoid_().sum(1)


def to_fuse(score_a: Tensor, var_a: Tensor, score_b: Tensor, var_b: Tensor) -> Tensor:
    """The same, for torch.compile."""
    sharpness = torch.rsqrt(var_b[:, None] + var_a).clamp(1 / 2.0, 1 / 0.6)
    return torch.sigmoid((score_a - score_b[:, None]) * sharpness).sum(1)


def table_of(
    clips: tuple[Tensor, Tensor, Tensor], systems: int, device: str, kernel: Kernel, chunk: int
) -> Tensor:
    """table[a, b] is the summed chance of system a against b > a. A chunk has so many pairs."""
    score, variance, system = (column.to(device) for column in clips)
    system, order = system.sort()
    score, variance = score[order], variance[order] + 1e-6 / 2
    ends = torch.bincount(system, minlength=systems).cumsum(0).tolist()
    table = torch.zeros(systems, systems, dtype=torch.float64, device=device)
    for a, (begin, end) in enumerate(zip([0, *ends], ends, strict=False)):
        if begin == end or end == len(score):
            continue
        own = score[begin:end], variance[begin:end]
        step = max(1, chunk // (end - begin))
        others = zip(score[end:].split(step), variance[end:].split(step), strict=True)
        sums = [kernel(*own, *other) for other in others]
        table[a].index_add_(0, system[end:], (torch.cat(sums) if sums[1:] else sums[0]).double())
    return table.cpu()


def milliseconds(action: Callable[[], Tensor]) -> float:
    action()
    times = []
    for _ in range(5):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--clips", type=int, default=20_000)
    parser.add_argument("--systems", type=int, default=32)
    parser.add_argument("--compile", action="store_true", help="time torch.compile as well")
    args = parser.parse_args()
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    clips = (
        4 * torch.rand(args.clips) - 2,
        2.5 * torch.rand(args.clips) ** 2,
        torch.randperm(args.clips) % args.systems,
    )
    chunks = [16, 17, 18, 19, 20, 22] if args.device == "cpu" else [22, 24, 26, 28]
    forms: dict[str, tuple[Kernel, list[int]]] = {"eager": (in_place, chunks)}
    if args.compile:  # A fused kernel stores no pairs, so it needs no chunks.
        tuning = {"max_autotune": True, "coordinate_descent_tuning": True}
        for form, options in ("torch.compile", {}), ("torch.compile, autotuned", tuning):
            forms[form] = (torch.compile(to_fuse, dynamic=True, options=options), [40])
    score = partial(table_of, clips, args.systems, args.device)
    expected = score(in_place, 2 ** chunks[-1])
    for form, (kernel, powers) in forms.items():
        torch.compiler.reset()
        torch.testing.assert_close(score(kernel, 2 ** powers[-1]), expected, rtol=1e-5, atol=0)
        best = min(milliseconds(partial(score, kernel, 2**power)) for power in powers)
        print(f"PyTorch {torch.__version__}, {form}\t{best:.3f}", flush=True)


if __name__ == "__main__":
    main()
