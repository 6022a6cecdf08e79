"""What a training run does, as a YAML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from afrda_segmentation import InputError
from afrda_segmentation.settings import Settings, read_settings

SHIPPED_RECIPES = Path(__file__).parent / "recipes"
DatasetFormat = Literal["auto", "ycor", "rugd", "rellis", "masks"]


class NetworkSettings(Settings):
    encoder: str = "mobilenetv3_large_100.ra_in1k"
    pretrained: bool = True
    frozen: bool = False
    head: Literal["light", "daformer"] = "light"
    head_width: int = Field(default=64, ge=8, le=1024, multiple_of=8)
    afr: bool = True
    input_width: int = Field(default=384, ge=64, le=4096, multiple_of=64)
    input_height: int = Field(default=256, ge=64, le=4096, multiple_of=64)


class Source(Settings):
    format: DatasetFormat = "auto"
    root: Path
    split: str = "train"
    weight: float = Field(default=1.0, gt=0)


class Target(Settings):
    path: Path | None = None
    split: str | None = None
    topic: str | None = None
    max_frames: int = Field(default=2000, ge=2, le=1_000_000)


class SelfTraining(Settings):
    source_only_share: float = Field(default=0.1, gt=0, lt=1)
    ema_momentum: float = Field(default=0.999, ge=0, lt=1)
    confident: float = Field(default=0.968, ge=0, lt=1)
    class_mix: bool = True
    jitter: bool = True
    blur: bool = True
    masked_share: float = Field(default=0.7, ge=0, lt=1)
    mask_patch: int = Field(default=64, ge=4, le=1024)


class FeatureDistance(Settings):
    classes: list[str] = Field(min_length=1)
    weight: float = Field(default=0.005, gt=0)


class Strays(Settings):
    label: str
    share: float = Field(default=0.5, gt=0, le=1)


class Consensus(Settings):
    groups: int = Field(default=256, ge=2, le=4096)
    input_width: int = Field(default=640, ge=64, le=4096, multiple_of=64)
    input_height: int = Field(default=448, ge=64, le=4096, multiple_of=64)


class Stage(Settings):
    """How one network is trained."""

    network: NetworkSettings = NetworkSettings()
    steps: int = Field(default=3000, ge=1, le=10_000_000)
    batch_size: int = Field(default=8, ge=2, le=1024)
    lr: float = Field(default=4e-4, gt=0, le=1)
    head_lr_factor: float = Field(default=5.0, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    warmup_steps: int = Field(default=100, ge=0)
    lr_decay: bool = True
    whole_frame_share: float = Field(default=0.1, ge=0, le=1)
    augment: bool = True
    recoloured_share: float = Field(default=0.0, ge=0, le=1)
    strays: Strays | None = None
    detail_crops: bool = True
    detail_weight: float = Field(default=0.1, ge=0, le=1)
    navigability_weight: float = Field(default=2.0, ge=0)
    class_balance: float = Field(default=0.0, ge=0, le=1)
    rare_class_temperature: float | None = Field(default=None, gt=0)
    feature_distance: FeatureDistance | None = None
    self_training: SelfTraining | None = None

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.feature_distance and self.network.frozen:
            raise ValueError("feature_distance does nothing for a frozen encoder")
        if self.self_training and self.steps < 2:
            raise ValueError("self_training needs at least 2 steps")
        return self


class Recipe(Stage):
    """The stage that trains the deployed network, its data, and the teacher that comes first."""

    format_version: Literal[1] = 1
    sources: list[Source] = Field(default_factory=list)
    target: Target = Target()
    labelled_target: Source | None = None
    teacher: Stage | None = None
    teacher_run: Path | None = None
    distilled_share: float = Field(default=0.5, gt=0, lt=1)
    teacher_threshold: float = Field(default=0.5, gt=0, lt=1)
    consensus: Consensus | None = None
    encoder_weights: Path | None = None
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    threshold: float = Field(default=0.5, gt=0, lt=1)
    checkpoint_every: int = Field(default=100, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _data_fits(self) -> Self:
        if not self.sources:
            raise ValueError("there are no labelled frames: give --source, or list sources")
        if not self.target.path and (self.target.split or self.target.topic or self.teacher_run):
            raise ValueError("a target's split, topic or teacher is given, but no --target")
        adapts = self.teacher or self.teacher_run or self.self_training
        if self.target.path and not adapts:
            raise ValueError(
                "a target needs teacher, teacher_run or self_training to learn from it"
            )
        return self

    def of_teacher(self) -> "Recipe":
        assert self.teacher
        target = self.target if self.teacher.self_training else Target()
        return self.model_copy(update={**dict(self.teacher), "teacher": None, "target": target})


def read_recipe(name: Path, overrides: Mapping[str, object] | None = None) -> Recipe:
    """Read a recipe file, or the shipped recipe of that name. Overrides have dotted keys."""
    shipped = {path.stem: path for path in sorted(SHIPPED_RECIPES.glob("*.yaml"))}
    if not name.is_file() and str(name) not in shipped:
        raise InputError(f"{name}: no such file, and not a shipped recipe ({', '.join(shipped)})")
    return read_settings(name if name.is_file() else shipped[str(name)], Recipe, overrides)
