"""Encoders, which give a four-level feature pyramid, finest first, or one grid of tokens."""

from pathlib import Path
from typing import Any

import timm
from safetensors import SafetensorError
from torch import Tensor, nn

from afrda_segmentation import InputError
from afrda_training.networks.layers import resize
from afrda_training.networks.mit import MIT_SIZES, MixTransformer

PYRAMID_STRIDES = [4, 8, 16, 32]
WEIGHTS_FILE, OLDER_WEIGHTS_FILE = "model.safetensors", "pytorch_model.bin"
# Width, depth and attention heads, so that a checkpoint opens without the hub.
DINOV2_SIZES = {
    "dinov2-small": (384, 12, 6),
    "dinov2-base": (768, 12, 12),
    "dinov2-large": (1024, 24, 16),
}
DINOV2_PATCH, DINOV2_IMAGE, TOKEN_STRIDE = 14, 518, 16
TOKEN_DROPOUT = 0.3


class Dinov2Tokens(nn.Module):
    """The last layer's tokens, one per 16 pixels. Earlier layers transfer worse."""

    def __init__(self, name: str, weights: str | None) -> None:
        from transformers import Dinov2Config, Dinov2Model

        super().__init__()
        width, depth, heads = DINOV2_SIZES[name]
        self.channels = [width]
        config = Dinov2Config(
            hidden_size=width,
            num_hidden_layers=depth,
            num_attention_heads=heads,
            patch_size=DINOV2_PATCH,
            image_size=DINOV2_IMAGE,
        )
        self.vit = Dinov2Model(config)
        if weights:
            loaded, report = Dinov2Model.from_pretrained(
                weights, config=config, use_safetensors=True, output_loading_info=True
            )
            if report["missing_keys"]:
                raise InputError(f"{weights} does not hold the weights of {name}")
            self.vit = loaded
        self.vit.embeddings.mask_token.requires_grad_(False)  # only pretraining uses it

    def forward(self, images: Tensor) -> list[Tensor]:
        height, width = images.shape[-2:]
        rows, columns = height // TOKEN_STRIDE, width // TOKEN_STRIDE
        patches = resize(images, (rows * DINOV2_PATCH, columns * DINOV2_PATCH))
        tokens = self.vit(patches).last_hidden_state[:, 1:]
        return [tokens.unflatten(1, (rows, columns)).movedim(3, 1)]


class TokenPyramid(nn.Module):
    """Projects one grid of tokens to four levels, narrower as they get finer."""

    def __init__(self, token_width: int, head_width: int) -> None:
        super().__init__()
        self.channels = [head_width // 2, head_width, 2 * head_width, 2 * head_width]
        self.dropout = nn.Dropout2d(TOKEN_DROPOUT)
        self.projections = nn.ModuleList(nn.Conv2d(token_width, out, 1) for out in self.channels)

    def forward(self, features: list[Tensor]) -> list[Tensor]:
        tokens = self.dropout(features[0])
        height, width = (TOKEN_STRIDE * side for side in tokens.shape[-2:])
        return [
            resize(projection(tokens), (height // stride, width // stride))
            for projection, stride in zip(self.projections, PYRAMID_STRIDES, strict=True)
        ]


def _timm_pyramid(
    name: str, pretrained: bool, folder: Path | None, output_stride: int
) -> tuple[nn.Module, list[int]]:
    if not timm.is_model(name):
        others = ", ".join([*DINOV2_SIZES, *MIT_SIZES])
        raise InputError(f"'{name}' is neither a timm model nor one of {others}")
    dilation: dict[str, Any] = {"output_stride": output_stride} if output_stride < 32 else {}
    encoder = timm.create_model(
        name,
        pretrained=pretrained,
        pretrained_cfg_overlay={"file": str(folder / WEIGHTS_FILE)} if folder else None,
        features_only=True,
        out_indices=(-4, -3, -2, -1),
        **dilation,
    )
    wanted = [min(stride, output_stride) for stride in PYRAMID_STRIDES]
    if (strides := encoder.feature_info.reduction()) != wanted:
        raise InputError(f"encoder '{name}' has strides {strides}, not {wanted}")
    return encoder, encoder.feature_info.channels()


def build_encoder(
    name: str, pretrained: bool, weights_root: Path | None = None, output_stride: int = 32
) -> tuple[nn.Module, list[int]]:
    """Pretrained weights come from WEIGHTS_ROOT/NAME if a root is given, or else from the hub."""
    folder = weights_root / name if pretrained and weights_root else None
    owner = "facebook" if name in DINOV2_SIZES else "nvidia" if name in MIT_SIZES else "timm"
    hub_name = f"{owner}/{name}"
    remedy = f"On a machine that is online, run: hf download {hub_name} --local-dir WEIGHTS/{name}"
    accepted = (WEIGHTS_FILE, OLDER_WEIGHTS_FILE) if name in MIT_SIZES else (WEIGHTS_FILE,)
    if folder and not any((folder / file).is_file() for file in accepted):
        raise InputError(f"{folder / WEIGHTS_FILE} does not exist. {remedy}")
    try:
        if owner == "timm":
            return _timm_pyramid(name, pretrained, folder, output_stride)
        kind = MixTransformer if name in MIT_SIZES else Dinov2Tokens
        encoder = kind(name, str(folder or hub_name) if pretrained else None)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"the weights of '{name}' cannot be loaded: {error}\n"
            f"{remedy}\nThen pass --encoder-weights WEIGHTS."
        ) from error
    return encoder, encoder.channels
