"""The camera's mount: TF's, under whatever the parameters give."""

from collections.abc import Callable
from functools import lru_cache

from povnav_planner.camera import is_upside_down
from povnav_planner.node_settings import NodeSettings


def mount_in_use(
    settings: NodeSettings, from_tf: Callable[[], dict[str, float]]
) -> dict[str, float]:
    """Raises ValueError, saying what to do. A measured mount does not consult TF at all."""
    if not settings.missing_mount:
        return settings.mount
    given = settings.given_mount
    try:
        mount = {name: round(value, 4) for name, value in from_tf().items()} | given
        _require_supported(tuple(mount.items()))
    except ValueError as error:
        raise ValueError(f"{settings.missing_mount}, or mend TF: {error}") from error
    if is_upside_down(mount["roll"]) and "roll" not in given:
        # Segmentation must turn the frames upright, and reads no TF.
        raise ValueError(f"by TF the camera hangs upside down: set camera.roll to {mount['roll']}")
    return mount


@lru_cache(maxsize=1)
def _require_supported(mount: tuple[tuple[str, float], ...]) -> None:
    NodeSettings.from_parameters({f"camera.{name}": value for name, value in mount})
