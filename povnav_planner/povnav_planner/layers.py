"""Pairs each mask with the images that travel beside it, on topics of their own."""

from typing import Any

from povnav_planner.message_fields import seconds

LAYERS = ("cost", "people")


class Pairing:
    """A mask waits only for the layers that have been coming, so one alone is never held up."""

    def __init__(self) -> None:
        self._layers: dict[str, Any] = {}

    def add(self, name: str, layer: Any) -> None:
        self._layers[name] = layer

    def is_due(self, mask: Any) -> bool:
        """Whether a layer of this mask may still come."""
        return any(seconds(one.header) < seconds(mask.header) for one in self._layers.values())

    def layers_of(self, mask: Any) -> dict[str, Any]:
        """Those that are there. A missing one is not awaited again until it is back."""
        stamp = seconds(mask.header)
        self._layers = {
            name: one for name, one in self._layers.items() if seconds(one.header) >= stamp
        }
        return {name: one for name, one in self._layers.items() if seconds(one.header) == stamp}
