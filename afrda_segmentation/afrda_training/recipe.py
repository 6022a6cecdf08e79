"""What a training run does, as a YAML file."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from afrda_segmentation.settings import Settings, read_settings

SHIPPED_RECIPES = Path(__file__).parent / "recipes"


class NetworkSettings(Settings):
    encoder: str = "mobilenetv3_large_100.ra_in1k"
    pretrained: bool = True
    head_width: int = Field(default=64, ge=8, le=1024, multiple_of=8)
    input_width: int = Field(default=384, ge=64, le=4096, multiple_of=64)
    input_height: int = Field(default=256, ge=64, le=4096, multiple_of=64)


class Source(Settings):
    format: Literal["ycor"] = "ycor"
    root: Path
    split: str = "train"
    weight: float = Field(default=1.0, gt=0)


class Recipe(Settings):
    format_version: Literal[1] = 1
    sources: list[Source] = Field(min_length=1)
    network: NetworkSettings = NetworkSettings()
    steps: int = Field(default=3000, ge=1, le=10_000_000)
    batch_size: int = Field(default=8, ge=2, le=1024)
    lr: float = Field(default=4e-4, gt=0, le=1)
    head_lr_factor: float = Field(default=5.0, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    warmup_steps: int = Field(default=100, ge=0)
    whole_frame_share: float = Field(default=0.1, ge=0, le=1)
    threshold: float = Field(default=0.5, gt=0, lt=1)
    checkpoint_every: int = Field(default=100, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)


def read_recipe(name: Path) -> Recipe:
    """Read a recipe file, or the shipped recipe of that name."""
    shipped = SHIPPED_RECIPES / f"{name}.yaml"
    return read_settings(shipped if shipped.is_file() and not name.is_file() else name, Recipe)
