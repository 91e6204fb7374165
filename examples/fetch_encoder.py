"""Downloads wav2vec 2.0 or WavLM from Hugging Face into a folder that `prefrank train` reads.

usage: fetch_encoder.py NAME FOLDER
NAME may also be a folder on this machine. Weights that come only as pytorch_model.bin, or not as
32-bit floats, are converted.
"""

import shutil
import sys
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file

CONFIGS = ["config.json", "preprocessor_config.json"]
WEIGHTS = "model.safetensors"
PICKLE = "pytorch_model.bin"


def find(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    source = Path(snapshot_download(name, allow_patterns=[*CONFIGS, WEIGHTS]))
    if not (source / WEIGHTS).exists():
        snapshot_download(name, allow_patterns=[PICKLE])
    return source


def fetch(name: str, folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        sys.exit(f"{folder} is not empty")
    source = find(name)
    if (source / WEIGHTS).exists():
        tensors = load_file(source / WEIGHTS)
    else:
        tensors = torch.load(source / PICKLE, map_location="cpu", weights_only=True)
    folder.mkdir(parents=True, exist_ok=True)
    for config in CONFIGS:
        shutil.copyfile(source / config, folder / config)
    save_file({k: v.float().contiguous().clone() for k, v in tensors.items()}, folder / WEIGHTS)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        fetch(sys.argv[1], Path(sys.argv[2]))
    except (OSError, ValueError) as error:
        sys.exit(f"{sys.argv[1]}: {error}")
