"""PrefSQA in PyTorch, written from the equations: the peer for timing and for parity.

Batches are padded, as [clips, frames, channels], and masked where their lengths differ.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as fn
from torch.nn.utils import rnn


@dataclass
class Sizes:
    bottleneck: int = 32
    units: int = 48
    impairment_channels: int = 16
    nmr_width: int = 64
    detach_nmr_target: bool = True
    layer_drop: float = 0.1
    ties: bool = False
    rate: int = 16000
    window_ms: int = 32
    bands: int = 64
    width: int = 96
    blocks: int = 3
    pool: int = 3


class Frames:
    """The lengths of a padded batch."""

    def __init__(self, lengths: list[int], like: Tensor) -> None:
        self.lengths = lengths
        self.counts = torch.tensor(lengths, device=like.device)[:, None]
        self.steps = torch.arange(max(lengths), device=like.device)[None]
        self.ragged = min(lengths) < max(lengths)
        self.mask = (self.steps < self.counts)[..., None].to(like.dtype)

    def masked(self, x: Tensor) -> Tensor:
        return x * self.mask if self.ragged else x

    def mean(self, x: Tensor) -> Tensor:
        return self.masked(x).sum(1) / self.counts

    def strided(self, stride: int) -> "Frames":
        return Frames([-(-n // stride) for n in self.lengths], self.mask)

    def reversed(self, x: Tensor) -> Tensor:
        rows = torch.arange(len(x), device=x.device)[:, None]
        return x[rows, (self.counts - 1 - self.steps).clamp(min=0)]


class Convolution(nn.Conv2d):  # type: ignore[misc]
    """Over time. As a channels-last 2-D convolution it needs no transposed copy."""

    def __init__(self, cin: int, out: int, taps: int, stride: int = 1, dilation: int = 1) -> None:
        padding = (0, dilation * (taps // 2))
        super().__init__(cin, out, (1, taps), (1, stride), padding, (1, dilation))
        self.to(memory_format=torch.channels_last)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).squeeze(1)


def filter_bank(sizes: Sizes, window: int) -> Tensor:
    band = torch.arange(sizes.bands + 1, dtype=torch.float64)
    hertz = 700 * torch.expm1(math.log1p(0.91 * sizes.rate / 1400) * band / sizes.bands)
    centre = torch.cat([torch.tensor([-1.0]), torch.maximum(band, hertz * window / sizes.rate)])
    bins = torch.arange(window // 2 + 1)[:, None]
    rising = (bins - centre[:-2]) / (centre[1:-1] - centre[:-2])
    falling = (centre[2:] - bins) / (centre[2:] - centre[1:-1])
    bank = torch.minimum(rising, falling).clamp(min=0)
    return bank / bank.sum(0) / (0.375 * window)


class Encoder(nn.Module):  # type: ignore[misc]
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width, self.pool = sizes.width, sizes.pool
        self.hop = sizes.rate * sizes.window_ms // 4000 * 2
        self.register_buffer("hann", torch.hann_window(2 * self.hop), persistent=False)
        self.register_buffer("bank", filter_bank(sizes, 2 * self.hop).float(), persistent=False)
        self.stem = nn.ModuleList(Convolution(n, width, 3, 2) for n in (2 * sizes.bands, width))
        self.layers = nn.ModuleList(
            nn.ModuleDict(
                {
                    "norm": nn.LayerNorm(width),
                    "local": Convolution(width, width, 3, dilation=2 ** (k % 3)),
                    "context": nn.Linear(width, width, bias=False),
                }
            )
            for k in range(sizes.blocks)
        )

    def forward(self, audio: Tensor, samples: list[int]) -> tuple[list[Tensor], Frames]:
        spectrum = torch.fft.rfft(audio.unfold(1, 2 * self.hop, self.hop) * self.hann)
        power = torch.addcmul(spectrum.real.square(), spectrum.imag, spectrum.imag) @ self.bank
        level = ((power + 2e-6).log() + 2) / 4
        frames = Frames([n // self.hop - 1 for n in samples], audio)
        x = torch.cat([level, 2 * (level - frames.mean(level)[:, None])], -1)
        for convolution in self.stem:
            x = fn.gelu(convolution(frames.masked(x)))
            frames = frames.strided(2)
        states = [x]
        for block in self.layers:
            normed = frames.masked(block.norm(x))
            context = block.context(normed.sum(1) / frames.counts)
            x = x + fn.gelu(block.local(normed) + context[:, None])
            states.append(x)

        def sums(y: Tensor) -> Tensor:
            padded = fn.pad(y, (0, 0, 0, -y.shape[1] % self.pool))
            return padded.unflatten(1, (-1, self.pool)).sum(2)

        counts = sums(frames.mask).clamp(min=1)
        return [sums(frames.masked(y)) / counts for y in states], frames.strided(self.pool)


class Processor(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, bottleneck: int) -> None:
        super().__init__()
        self.down = nn.Linear(width, bottleneck)
        self.up = nn.Linear(bottleneck, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(x + self.up(fn.gelu(self.down(x))))


class Head(nn.Module):  # type: ignore[misc]
    """`packed` picks how the LSTM meets ragged lengths: packed, or padded and reversed by hand."""

    def __init__(self, sizes: Sizes, width: int, states: int, packed: bool = True) -> None:
        super().__init__()
        self.sizes, self.packed = sizes, packed
        units, channels = sizes.units, sizes.impairment_channels
        self.mix = nn.Parameter(torch.zeros(states))
        self.semantic = Processor(width, sizes.bottleneck)
        self.acoustic = Processor(width, sizes.bottleneck)
        self.lstm = nn.ModuleList(
            nn.LSTM(2 * width, units, batch_first=True, bidirectional=packed)
            for _ in range(1 if packed else 2)
        )
        self.score = nn.Linear(2 * units, 1, bias=False)
        self.log_variance = nn.Linear(2 * units, 1)
        self.impairment = nn.ModuleDict(
            {
                "local": Convolution(2 * width, channels, 5),
                "gate": nn.Linear(channels, 1),
                "hidden": nn.Linear(channels, channels),
                "out": nn.Linear(channels, 1, bias=False),
            }
        )
        self.nmr = nn.ModuleDict(
            {
                "first": nn.Linear(8 * units, sizes.nmr_width),
                "second": nn.Linear(sizes.nmr_width, sizes.nmr_width // 2),
                "out": nn.Linear(sizes.nmr_width // 2, 1),
            }
        )
        if sizes.ties:
            self.log_tie_margin = nn.Parameter(torch.tensor([-1.0]))

    def embedding(self, x: Tensor, frames: Frames) -> Tensor:
        if not self.packed:  # A mean needs no second reversal.
            outputs = self.lstm[0](x)[0], self.lstm[1](frames.reversed(x))[0]
            return torch.cat([frames.mean(y) for y in outputs], -1)
        if not frames.ragged:
            return self.lstm[0](x)[0].mean(1)
        y = self.lstm[0](rnn.pack_padded_sequence(x, frames.lengths, batch_first=True))[0]
        return rnn.pad_packed_sequence(y, batch_first=True)[0].sum(1) / frames.counts

    def forward(self, semantic: Tensor, acoustic: list[Tensor], frames: Frames) -> Tensor:
        """The clips must come longest first. A row is score, log variance and embedding."""
        mixed = acoustic[0]
        if len(acoustic) > 1:
            logits = self.mix / 0.5
            if self.training:
                logits = logits - 1e4 * (torch.rand_like(logits) < self.sizes.layer_drop)
            mixed = sum(w * x for w, x in zip(logits.softmax(0), acoustic, strict=True))
        x = frames.masked(torch.cat([self.semantic(semantic), self.acoustic(mixed)], -1))
        f = self.embedding(x, frames)
        local = fn.gelu(self.impairment.local(x))
        gate = frames.masked(self.impairment.gate(local).sigmoid())
        pooled = (gate * local).sum(1) / (gate.sum(1) + 1e-6)
        residual = self.impairment.out(fn.gelu(self.impairment.hidden(pooled)))
        return torch.cat([self.score(f) + 0.1 * residual, self.log_variance(f), f], -1)

    def loss(self, rows: Tensor, a: Tensor, b: Tensor, wins: Tensor, ties: Tensor) -> Tensor:
        score, variance, f = rows[:, 0], rows[:, 1].exp(), rows[:, 2:]
        z = (score[a] - score[b]) / (variance[a] + variance[b] + 1e-6).sqrt().clamp(0.6, 2)
        if self.sizes.ties:
            margin = self.log_tie_margin.exp()
            first, second = (z - margin).sigmoid(), (-z - margin).sigmoid()
            chances = torch.stack([first, 1 - first - second, second])
            pairs = -(torch.stack([wins, ties, 1 - wins - ties]) * chances.log()).sum(0).mean()
        else:
            pairs = fn.binary_cross_entropy_with_logits(z, wins + ties / 2)
        n = len(rows)
        own = torch.arange(n, device=rows.device).repeat_interleave(3)
        other = (own + 1 + torch.rand(n, n - 1, device=rows.device).topk(3)[1].flatten()) % n
        apart = f[own] - f[other]
        hidden = fn.gelu(self.nmr.first(torch.cat([f[own], f[other], apart, apart.abs()], -1)))
        logit = self.nmr.out(fn.gelu(self.nmr.second(hidden)))[:, 0]
        target = 0.97 * ((score[own] - score[other]) / 1.3).sigmoid() + 0.015
        target = target.detach() if self.sizes.detach_nmr_target else target
        return pairs + 0.9 * (fn.softplus(logit) - logit * target).mean()


class Judge(nn.Module):  # type: ignore[misc]
    def __init__(self, sizes: Sizes, packed: bool = True) -> None:
        super().__init__()
        self.encoder = Encoder(sizes)
        self.head = Head(sizes, sizes.width, sizes.blocks + 1, packed)

    def forward(self, audio: Tensor, samples: list[int]) -> Tensor:
        states, frames = self.encoder(audio, samples)
        return self.head(states[-1], states, frames)
