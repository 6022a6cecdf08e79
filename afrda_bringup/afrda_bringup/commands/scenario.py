"""What a Gazebo mission is to face, and the options that say so."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from afrda_bringup.commands.photo_folder import read_photos
from afrda_segmentation import InputError
from afrda_simulation.forest import DENSITY, Forest, generate_forest
from afrda_simulation.hazards import Hazard
from afrda_simulation.scenery.looks import Look

HazardOption = Annotated[list[Hazard] | None, Option(help="Add this in Gazebo. May be repeated.")]
DepthOption = Annotated[bool, Option("--depth", help="Also use Gazebo's flawed depth camera.")]
FlawsOption = Annotated[
    bool, Option("--camera-flaws", help="Blur on turns and drifting exposure, in Gazebo.")
]
PhotosOption = Annotated[
    Path | None, Option(help="Dress Gazebo in its ground/, bark/, rock/, people/ and animals/.")
]
MISSION_LENGTH, LONGEST_MISSION = 20.0, 50.0


@dataclass(frozen=True)
class Scenario:
    distance: float = MISSION_LENGTH
    hazards: frozenset[Hazard] = frozenset()
    photos: Path | None = None
    depth: bool = False
    camera_flaws: bool = False

    @property
    def additions(self) -> list[str]:
        switches = {"photos": self.photos, "depth": self.depth, "flaws": self.camera_flaws}
        return [*sorted(self.hazards), *(name for name, is_on in switches.items() if is_on)]

    def forest(self, seed: int, look: Look, density: float = DENSITY) -> Forest:
        photos = read_photos(self.photos) if self.photos else None
        try:
            return generate_forest(seed, self.distance, density, look, self.hazards, photos)
        except ValueError as error:
            raise InputError(str(error)) from error

    def parameters(self, **segmentation: object) -> dict[str, dict[str, object]]:
        """By node."""
        return {
            "segmentation": segmentation,
            "povnav": {"use_depth": True} if self.depth else {},
            "bridge": {"camera_flaws": self.camera_flaws},
        }
