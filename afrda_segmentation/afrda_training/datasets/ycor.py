"""Frames in the layout and classes of the Yamaha-CMU Off-Road dataset."""

from pathlib import Path

import numpy as np
from PIL import Image

from afrda_segmentation import InputError
from afrda_segmentation.images import read_rgb, write_image
from afrda_segmentation.model_folder import SemanticClass

IGNORED = 255
CLASSES = [
    SemanticClass(name="smooth_trail", colour=(190, 184, 170)),
    SemanticClass(name="grass", colour=(150, 220, 70)),
    SemanticClass(name="rough_trail", colour=(170, 110, 50)),
    SemanticClass(name="puddle", colour=(40, 110, 240)),
    SemanticClass(name="obstacle", colour=(235, 50, 50)),
    SemanticClass(name="low_vegetation", colour=(20, 160, 130)),
    SemanticClass(name="high_vegetation", colour=(20, 80, 30)),
    SemanticClass(name="sky", colour=(150, 205, 255)),
]
NAVIGABLE = ["smooth_trail", "grass", "rough_trail"]
CLASS_IDS = {entry.name: index for index, entry in enumerate(CLASSES)}
IMAGE_FILE, LABEL_FILE = "rgb.jpg", "labels.png"


class YcorFrames:
    """The frames named in ROOT/splits/SPLIT.txt, or else every frame folder in ROOT/SPLIT."""

    def __init__(self, root: Path, split: str) -> None:
        listing = root / "splits" / f"{split}.txt"
        if listing.is_file():
            lines = listing.read_text(encoding="utf-8-sig", errors="replace").splitlines()
            self.folders = [root / "frames" / line.strip() for line in lines if line.strip()]
        elif (root / split).is_dir():
            self.folders = sorted(path for path in (root / split).iterdir() if path.is_dir())
        else:
            raise InputError(f"no split '{split}': neither {listing} nor {root / split} exists")
        if not self.folders:
            raise InputError(f"split '{split}' of {root} has no frames")
        for folder in self.folders:
            for path in (folder / IMAGE_FILE, folder / LABEL_FILE):
                if not path.is_file():
                    raise InputError(f"split '{split}' needs {path}, which does not exist")

    def __len__(self) -> int:
        return len(self.folders)

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """An RGB frame and its class indices, IGNORED where unlabelled."""
        rgb = read_rgb(self.folders[index] / IMAGE_FILE)
        path = self.folders[index] / LABEL_FILE
        try:
            with Image.open(path) as image:
                stored = np.asarray(image)
        except OSError as error:
            raise InputError(f"{path} is damaged: {error}") from error
        if stored.shape != rgb.shape[:2] or stored.max() > len(CLASSES):
            raise InputError(
                f"{path} must be a palette or grey image of its frame's size, with values "
                f"0 to {len(CLASSES)}; it has shape {stored.shape} and values to {stored.max()}"
            )
        return rgb, stored.astype(np.uint8) - np.uint8(1)  # 0, unlabelled, wraps round to IGNORED


def write_frame(folder: Path, rgb: np.ndarray, labels: np.ndarray) -> None:
    write_image(folder / IMAGE_FILE, rgb)
    write_image(folder / LABEL_FILE, labels + np.uint8(1))
