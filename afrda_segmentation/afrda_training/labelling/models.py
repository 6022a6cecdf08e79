"""DETR finds people, animals and objects, and SAM 2 outlines whatever it is pointed at."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torchvision.ops import box_convert
from transformers import DetrForObjectDetection, Sam2Config, Sam2Model

from afrda_training.labelling.prompts import OTHER_THING, PERSON, Box, Prompt
from afrda_training.networks.afrda import IMAGENET_MEAN, IMAGENET_STD

DETECTOR, OUTLINER = "facebook/detr-resnet-50", "facebook/sam2.1-hiera-tiny"
DETECTOR_SIDE, SURE_DETECTION = 640, 0.85
OUTLINER_SIDE = 512  # half of SAM 2's own, which is four times as fast and finer than training


def _normalised(rgb: np.ndarray, size: Sequence[int]) -> Tensor:
    values = cv2.resize(rgb, size, interpolation=cv2.INTER_CUBIC) - np.array(IMAGENET_MEAN)
    return torch.from_numpy(values / IMAGENET_STD).float().permute(2, 0, 1)[None]


class Detector:
    def __init__(self) -> None:
        self._model = DetrForObjectDetection.from_pretrained(DETECTOR).eval()

    @torch.inference_mode()
    def find(self, rgb: np.ndarray) -> list[tuple[str, Box]]:
        scale = DETECTOR_SIDE / max(rgb.shape[:2])
        size = [max(round(scale * side), 32) for side in rgb.shape[1::-1]]
        found = self._model(_normalised(rgb, size))
        scores, ids = found.logits[0].softmax(dim=1)[:, :-1].max(dim=1)  # the last is "nothing"
        boxes = 100 * box_convert(found.pred_boxes[0], "cxcywh", "xyxy").clamp(0, 1)
        sure, names = scores >= SURE_DETECTION, self._model.config.id2label
        return [
            (PERSON if names[index] == PERSON else OTHER_THING, tuple(box))
            for index, box in zip(ids[sure].tolist(), boxes[sure].tolist(), strict=True)
        ]


class Outliner:
    def __init__(self) -> None:
        config = Sam2Config.from_pretrained(OUTLINER)
        config.prompt_encoder_config.image_size = OUTLINER_SIDE
        sides = [OUTLINER_SIDE // stride for stride in (4, 8, 16)]
        config.vision_config.backbone_feature_sizes = [[side, side] for side in sides]
        self._model = Sam2Model.from_pretrained(OUTLINER, config=config).eval()

    @torch.inference_mode()
    def outline(self, rgb: np.ndarray, prompts: Sequence[Prompt]) -> list[np.ndarray]:
        """A mask of the photograph's size for each prompt."""
        embeddings = self._model.get_image_embeddings(_normalised(rgb, (OUTLINER_SIDE,) * 2))
        masks = []
        for prompt in prompts:
            places = torch.tensor([[prompt]]) * OUTLINER_SIDE / 100
            kind = "input_boxes" if isinstance(prompt, tuple) else "input_points"
            answer = self._model(
                image_embeddings=embeddings, multimask_output=False, **{kind: places}
            )
            masks.append(cv2.resize(answer.pred_masks[0, 0, 0].numpy(), rgb.shape[1::-1]) > 0)
        return masks
