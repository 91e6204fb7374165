"""Times a pretrained encoder as studies/encoder.cpp does, in PyTorch and ONNX Runtime.

usage: encoder_peers.py FOLDER
Tuned PyTorch sends its linear layers to oneDNN, as 1x1 convolutions, and fuses AdamW.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import onnxruntime
import torch
from torch import Tensor, nn
from transformers import AutoModel

SECONDS = (1, 6, 20)


def least_milliseconds(job: Callable[[], object]) -> str:
    times = []
    for _ in range(4):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return f"{1e3 * min(times[1:]):.0f} ms"


def by_onednn(layer: nn.Linear, x: Tensor) -> Tensor:
    image = x.reshape(1, 1, -1, x.shape[-1]).permute(0, 3, 1, 2)
    y = nn.functional.conv2d(image, layer.weight[:, :, None, None], layer.bias)
    return y.permute(0, 2, 3, 1).reshape(*x.shape[:-1], -1)


def time_pytorch(model: nn.Module, name: str, fused: bool) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-6, fused=fused)

    def step(clip: Tensor) -> None:
        optimiser.zero_grad()
        (1e-3 * model(clip).last_hidden_state.sum()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1, foreach=fused)
        optimiser.step()

    for seconds in SECONDS:
        clip = torch.randn(1, 16000 * seconds)
        with torch.inference_mode():
            forward = least_milliseconds(partial(model, clip))
        tuning = least_milliseconds(partial(step, clip))
        print(f"{name}, {seconds} s: forward {forward}, step {tuning}", flush=True)


def time_onnx(model: nn.Module) -> None:
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        axes = {"audio": {1: "samples"}}
        torch.onnx.export(
            model,
            (torch.randn(1, 16000),),
            file.name,
            input_names=["audio"],
            dynamic_axes=axes,
            dynamo=False,
        )
        session = onnxruntime.InferenceSession(file.name)
    for seconds in SECONDS:
        inputs = {"audio": torch.randn(1, 16000 * seconds).numpy()}
        forward = least_milliseconds(partial(session.run, None, inputs))
        print(f"ONNX Runtime, {seconds} s: forward {forward}")


def main(folder: str) -> None:
    model = AutoModel.from_pretrained(folder).eval()  # With no dropout or masking, as in ours.
    print(f"PyTorch {torch.__version__}, ONNX Runtime {onnxruntime.__version__}")
    time_onnx(model)
    time_pytorch(model, "stock", fused=False)
    for layer in model.modules():
        if isinstance(layer, nn.Linear):
            layer.forward = partial(by_onednn, layer)
    time_pytorch(model, "tuned", fused=True)


if __name__ == "__main__":
    main(sys.argv[1])
