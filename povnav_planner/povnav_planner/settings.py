"""The planner's behaviour, apart from the robot's size and limits."""

from dataclasses import dataclass

from povnav_planner.geometry import require_finite


@dataclass(frozen=True)
class Settings:
    memory: bool = True  # off: steer by the current image alone, as published POVNav does
    goal_tolerance: float = 0.3
    safety_margin: float = 0.1  # kept between the footprint and anything blocked
    creep_speed: float = 0.25  # on unseen ground, and in reverse
    free_lifetime: float = 8.0  # seconds until free ground out of view counts as unseen
    max_tilt: float = 0.35  # radians

    def __post_init__(self) -> None:
        require_finite(self, tuple(name for name in vars(self) if name != "memory"))
