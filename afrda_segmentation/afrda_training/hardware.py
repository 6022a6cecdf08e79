"""The devices and processes that training runs on."""

import ctypes
import sys
from datetime import timedelta
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs

from afrda_training.recipe import Recipe

NVIDIA_CARDS = Path("/proc/driver/nvidia/gpus")
LONGEST_WAIT = timedelta(days=1)  # the others wait while the first process reads a recording
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # glibc's


def _keep_freed_memory() -> None:
    """Each tensor would otherwise be paged in anew, which is a third of the teacher's time."""
    libc = ctypes.CDLL(None)
    libc.mallopt(M_TRIM_THRESHOLD, 2**30)
    libc.mallopt(M_MMAP_THRESHOLD, 2**25)  # the most that it accepts


def unused_gpu_warning(cards: Path = NVIDIA_CARDS) -> str:
    if torch.cuda.is_available() or not any(cards.glob("*")):
        return ""
    cause = "cannot reach it" if torch.version.cuda else "was built without CUDA"
    return (
        f"warning: this machine has an NVIDIA GPU, but PyTorch {cause}, so training runs on the "
        "CPU. See 'Training on a GPU' in docs/install.md."
    )


def has_bf16(device: torch.device) -> bool:
    """Where it is emulated, bfloat16 is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def start_accelerator(recipe: Recipe) -> Accelerator:
    if warning := unused_gpu_warning():
        print(warning, file=sys.stderr)
    _keep_freed_memory()
    cuda = torch.cuda.is_available()
    precision = "bf16" if recipe.precision == "bf16" else "no"
    if cuda and recipe.precision == "auto":
        precision = "bf16" if has_bf16(torch.device("cuda")) else "fp16"
    group = InitProcessGroupKwargs(timeout=LONGEST_WAIT)
    sharing = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=not cuda, mixed_precision=precision, kwargs_handlers=[group, sharing])
