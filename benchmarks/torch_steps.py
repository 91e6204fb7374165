"""Times a training step and scoring in PyTorch, on the workloads of workloads.hpp.

usage: torch_steps.py cpu|cuda
Each workload runs with every way of handling its lengths, and the fastest is printed. The batches
are sorted and padded before the clock starts. Waveforms start on the host, as ours do.
"""

import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor
from torch_prefsqa import Frames, Head, Judge, Sizes

CLIPS = 64
PAPER = Sizes(64, 256, 128, 256, detach_nmr_target=False)
WORKLOADS = {
    "small_even": [48000] * CLIPS,
    "small_ragged": [32000 + 1000 * (k * 37 % CLIPS) for k in range(CLIPS)],
    "paper_head": [100 + 200 * (k * 37 % CLIPS) // (CLIPS - 1) for k in range(CLIPS)],
}


def seconds(job: Callable[[], object], device: str) -> float:
    """The median, after a warm-up."""
    times: list[float] = []
    while len(times) < 5 or (sum(times[2:]) < 0.5 and len(times) < 50):
        start = time.perf_counter()
        job()
        if device == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return sorted(times[2:])[len(times) // 2 - 1]


def time_one_way(name: str, device: str, packed: bool, buckets: int) -> dict[str, float]:
    lengths = sorted(WORKLOADS[name], reverse=True)
    size = CLIPS // buckets
    groups = [lengths[k : k + size] for k in range(0, CLIPS, size)]
    if name == "paper_head":
        model = head = Head(PAPER, 768, 1, packed).to(device)
        features = [torch.randn(2, size, group[0], 768, device=device) for group in groups]
        frames = [Frames(group, features[0]) for group in groups]

        def rows() -> Tensor:
            return torch.cat([head(x[0], [x[1]], f) for x, f in zip(features, frames, strict=True)])
    else:
        model = Judge(Sizes(), packed).to(device)
        head = model.head
        audio = [torch.randn(size, group[0]) for group in groups]

        def rows() -> Tensor:
            return torch.cat([model(x.to(device), n) for x, n in zip(audio, groups, strict=True)])

    optimiser = torch.optim.AdamW(model.parameters(), fused=True)
    a = torch.arange(0, CLIPS, 2, device=device)
    wins = (a % 4 == 0).float()

    def step() -> None:
        optimiser.zero_grad()
        head.loss(rows(), a, a + 1, wins, 0 * wins).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1, foreach=True)
        optimiser.step()

    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True
    found = {"step": seconds(step, device)}
    model.eval()
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    with torch.inference_mode():
        return found | {"score": seconds(lambda: rows().cpu(), device)}


def main(device: str) -> None:
    for name in WORKLOADS:
        ways = {
            f"{'packed' if packed else 'padded'} in {buckets}": time_one_way(
                name, device, packed, buckets
            )
            for packed in (True, False)
            for buckets in ((1, 2, 4, 8) if device == "cpu" else (1, 2))
            if not (device == "cpu" and packed and name == "paper_head" and buckets > 1)
        }
        for job in ("step", "score"):
            times = sorted((found[job], way) for way, found in ways.items())
            others = ", ".join(f"{way}: {1e3 * took:.4g}" for took, way in times)
            print(f"PyTorch {torch.__version__}, {name} {job} ({others})", end="\t")
            print(f"{1e3 * times[0][0]:.3f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
