"""What a training run does, as a YAML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from afrda_segmentation import InputError
from afrda_segmentation.settings import Settings, read_yaml, validated
from afrda_training.recipe_upgrade import upgraded

SHIPPED_RECIPES = Path(__file__).parent / "recipes"
DatasetFormat = Literal[
    "auto",
    "ycor",
    "rugd",
    "rellis",
    "masks",
    "gta",
    "synthia",
    "cityscapes",
    "pascal",
    "coco",
    "rendered",
    "export",
]
Side = Annotated[int, Field(ge=64, le=8192)]
ViewSide = Annotated[Side, Field(multiple_of=64)]
Margin = Annotated[int, Field(ge=0)]
ClassNames = Annotated[list[str], Field(min_length=1)]
MAX_EXTENSIONS = 10


class AfrParts(Settings):
    """Each is a row of the paper's Table IV."""

    cala: bool = True
    uhfa: bool = True
    detail_uncertainty: bool = True
    context_uncertainty: bool = True
    cala_boundary: bool = True
    uhfa_boundary: bool = True


class GdaarParts(Settings):
    spatial: bool = True
    channel: bool = True
    regulator: bool = True


class FamiliaritySettings(Settings):
    patches: int = Field(default=4096, ge=1, le=1_000_000)
    threshold: float = Field(default=0.45, gt=0, lt=1)
    driven_patches: int = Field(default=0, ge=0, le=1_000_000)
    driven_threshold: float = Field(default=0.65, gt=0, lt=1)


class NetworkSettings(Settings):
    encoder: str = "mobilenetv3_large_100.ra_in1k"
    pretrained: bool = True
    frozen: bool = False
    pretrained_statistics: bool = False
    output_stride: Literal[8, 16, 32] = 32
    head: Literal["light", "daformer", "gdaar"] = "light"
    head_width: int = Field(default=64, ge=8, le=1024, multiple_of=8)
    gdaar_parts: GdaarParts = GdaarParts()
    hrda: bool = True
    attention_width: int = Field(default=16, ge=1, le=1024)
    sliding_detail: bool = False
    afr: bool = True
    afr_parts: AfrParts = AfrParts()
    familiarity: FamiliaritySettings | None = None
    adapter_width: int | None = Field(default=None, ge=8, le=1024, multiple_of=8)
    input_width: int = Field(default=384, ge=64, le=4096, multiple_of=16)
    input_height: int = Field(default=256, ge=64, le=4096, multiple_of=16)
    frame: tuple[Side, Side] | None = None

    @property
    def input_size(self) -> tuple[int, int]:
        return self.input_width, self.input_height

    @property
    def frame_size(self) -> tuple[int, int]:
        """What a frame is stretched to. Windows of the input's size slide over it."""
        return self.frame or self.input_size

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.afr and not (self.afr_parts.cala or self.afr_parts.uhfa):
            raise ValueError("AFR needs cala or uhfa: to have neither, set afr to false")
        if any(frame < side for frame, side in zip(self.frame_size, self.input_size, strict=True)):
            raise ValueError("frame must be at least as large as the input")
        if self.encoder.startswith("dinov2") and any(side % 64 for side in self.input_size):
            raise ValueError("DINOv2 needs an input whose sides are multiples of 64")
        if self.output_stride != 32 and self.encoder.startswith(("dinov2", "mit-")):
            raise ValueError("output_stride is for convolutional encoders")
        if self.familiarity and (self.frame or self.sliding_detail or not self.frozen):
            raise ValueError("familiarity needs a frozen encoder, and no sliding windows")
        if self.adapter_width and (self.frame or self.sliding_detail or not self.hrda):
            raise ValueError("an adapter needs hrda, and no sliding windows")
        return self


class Crops(Settings):
    source_size: tuple[Side, Side] | None = None
    most_of_one_class: float = Field(default=0.75, gt=0, le=1)


class Source(Settings):
    format: DatasetFormat = "auto"
    root: Path
    split: str = "train"
    weight: float = Field(default=1.0, gt=0)
    classes: dict[str, ClassNames] = Field(default_factory=dict)
    unlabelled: ClassNames | None = None
    taught: bool = False


class Target(Settings):
    path: Path | None = None
    split: str | None = None
    topic: str | None = None
    odom: str | None = None
    params: Path | None = None
    max_frames: int = Field(default=2000, ge=2, le=1_000_000)


class SelfTraining(Settings):
    source_only_share: float = Field(default=0.1, ge=0, lt=1)
    ema_momentum: float = Field(default=0.999, ge=0, lt=1)
    confident: float = Field(default=0.968, ge=0, lt=1)
    batch_statistics: bool = True
    class_mix: bool = True
    jitter: bool = True
    blur: bool = True
    masked_share: float = Field(default=0.7, ge=0, lt=1)
    mask_patch: int = Field(default=64, ge=4, le=1024)
    ignored_border: tuple[Margin, Margin, Margin, Margin] = (0, 0, 0, 0)  # top, bottom, left, right


class FeatureDistance(Settings):
    classes: list[str] = Field(min_length=1)
    weight: float = Field(default=0.005, gt=0)


class Pasting(Settings):
    share: float = Field(default=0.5, gt=0, le=1)
    label: str = "obstacle"
    puddle_label: str | None = None
    cutouts: list[Path] = Field(default_factory=list)
    textures: list[Path] = Field(default_factory=list)
    smallest: float = Field(default=0.045, gt=0, le=0.5)
    own_textures: bool = False
    littered_share: float = Field(default=0.0, ge=0, le=1)
    puddle_share: float = Field(default=0.25, ge=0, le=1)


class Stage(Settings):
    """How one network is trained."""

    network: NetworkSettings = NetworkSettings()
    steps: int = Field(default=3000, ge=1, le=10_000_000)
    batch_size: int = Field(default=8, ge=2, le=1024)
    optimiser: Literal["adamw", "sgd"] = "adamw"
    lr: float = Field(default=4e-4, gt=0, le=1)
    head_lr_factor: float = Field(default=5.0, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    warmup_steps: int = Field(default=100, ge=0)
    lr_decay: bool = True
    lr_power: float = Field(default=1.0, gt=0)
    whole_frame_share: float = Field(default=0.1, ge=0, le=1)
    augment: bool = True
    crops: Crops | None = None
    view_size: tuple[ViewSide, ViewSide] | None = None
    distinct_views: int | None = Field(default=None, ge=1)
    close_up_share: float = Field(default=0.0, ge=0, le=1)
    recoloured_share: float = Field(default=0.0, ge=0, le=1)
    degraded_share: float = Field(default=0.0, ge=0, le=1)
    toppled_share: float = Field(default=0.0, ge=0, lt=1)
    pasting: Pasting | None = None
    detail_crops: bool = True
    detail_weight: float = Field(default=0.1, ge=0, le=1)
    navigability_weight: float = Field(default=2.0, ge=0)
    class_balance: float = Field(default=0.0, ge=0, le=1)
    rare_class_temperature: float | None = Field(default=None, gt=0)
    feature_distance: FeatureDistance | None = None
    self_training: SelfTraining | None = None

    @property
    def training_size(self) -> tuple[int, int]:
        return self.view_size or self.network.input_size

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.feature_distance and self.network.frozen:
            raise ValueError("feature_distance does nothing for a frozen encoder")
        if self.network.frame and not self.crops:
            raise ValueError("network.frame needs crops, so that training sees the same scale")
        if self.network.adapter_width and self.detail_crops:
            raise ValueError("an adapter sees whole frames: set detail_crops to false")
        if self.self_training and self.steps < 2:
            raise ValueError("self_training needs at least 2 steps")
        return self


class Recipe(Stage):
    """The stage that trains the deployed network, its data, and the teacher that comes first."""

    format_version: Literal[2] = 2
    taxonomy: Literal["auto", "forest"] = "auto"
    sources: list[Source] = Field(default_factory=list)
    target: Target = Target()
    labelled_target: Source | None = None
    teacher: Stage | None = None
    teacher_run: Path | None = None
    start_from: Path | None = None
    distilled_share: float = Field(default=0.5, gt=0, lt=1)
    teacher_threshold: float = Field(default=0.5, gt=0, lt=1)
    teacher_mirrors: bool = True
    large_model: bool = True
    check: bool = True
    encoder_weights: Path | None = None
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    threshold: float = Field(default=0.5, gt=0, lt=1)
    unscored: list[str] = Field(default_factory=list)
    workers: int | None = Field(default=None, ge=0, le=256)
    checkpoint_every: int = Field(default=100, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)

    @property
    def has_pupil_frames(self) -> bool:
        """Whether a teacher would have anything to label."""
        return bool(self.target.path) or any(source.taught for source in self.sources)

    @model_validator(mode="after")
    def _data_fits(self) -> Self:
        if not (self.sources or (self.teacher_run and self.target.path)):
            raise ValueError("there are no labelled frames: give --source, or list sources")
        if self.network.adapter_width and not self.start_from:
            raise ValueError("an adapter needs start_from, the network that it adapts")
        idle_teacher = self.teacher_run and not self.has_pupil_frames
        if not self.target.path and (self.target.split or self.target.topic or idle_teacher):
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
        own = {"teacher": None, "teacher_run": None, "start_from": None, "target": target}
        return self.model_copy(update=dict(self.teacher) | own)


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def _values(name: Path, beside: Path = Path(), depth: int = 0) -> Any:
    shipped = {path.stem: path for path in sorted(SHIPPED_RECIPES.rglob("*.yaml"))}
    if not (beside / name).is_file() and str(name) not in shipped:
        raise InputError(f"{name}: no such file, and not a shipped recipe ({', '.join(shipped)})")
    path = beside / name if (beside / name).is_file() else shipped[str(name)]
    values = upgraded(read_yaml(path), path)
    if not (isinstance(values, dict) and "extends" in values):
        return values
    if depth == MAX_EXTENSIONS:
        raise InputError(f"{path} extends itself, or over {MAX_EXTENSIONS} recipes in a row")
    return _merged(_values(Path(str(values.pop("extends"))), path.parent, depth + 1), values)


def read_recipe(name: Path, overrides: Mapping[str, object] | None = None) -> Recipe:
    """Read a recipe file, or the shipped recipe of that name. Overrides have dotted keys."""
    return validated(_values(name), Recipe, name, overrides)
