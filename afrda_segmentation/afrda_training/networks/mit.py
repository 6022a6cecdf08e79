"""The Mix Transformer, B0 to B5, from the transformers library."""

from torch import Tensor, nn

from afrda_segmentation import InputError

NARROW, WIDE = [32, 64, 160, 256], [64, 128, 320, 512]
# Widths and depths, so that a checkpoint opens without the hub.
MIT_SIZES = {
    "mit-b0": (NARROW, [2, 2, 2, 2]),
    "mit-b1": (WIDE, [2, 2, 2, 2]),
    "mit-b2": (WIDE, [3, 4, 6, 3]),
    "mit-b3": (WIDE, [3, 4, 18, 3]),
    "mit-b4": (WIDE, [3, 8, 27, 3]),
    "mit-b5": (WIDE, [3, 6, 40, 3]),
}
RESIDUAL_EPSILON = 1e-6  # MiT's own; the library leaves every norm at PyTorch's default


class MixTransformer(nn.Module):
    def __init__(self, name: str, weights: str | None = None) -> None:
        from transformers import SegformerConfig, SegformerModel

        super().__init__()
        self.channels, depths = MIT_SIZES[name]
        config = SegformerConfig(hidden_sizes=self.channels, depths=depths)
        if weights:
            model, report = SegformerModel.from_pretrained(
                weights, config=config, output_loading_info=True
            )
            if report["missing_keys"]:
                raise InputError(f"{weights} does not hold the weights of {name}")
        else:
            model = SegformerModel(config)
        self.stages = model.stages
        for stage in self.stages:
            stage.layer_norm.eps = RESIDUAL_EPSILON
            for block in stage.blocks:
                block.layernorm_before.eps = block.layernorm_after.eps = RESIDUAL_EPSILON

    def forward(self, images: Tensor) -> list[Tensor]:
        levels = [images]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return levels[1:]
