"""Pairs each mask with the images that travel beside it, on topics of their own."""

from typing import Any, NamedTuple

LAYERS = ("cost", "people")


class Paired(NamedTuple):
    mask: Any
    layers: dict[str, Any]


class Pairing:
    """A mask waits only for the layers that have been coming, so one alone is never held up."""

    def __init__(self) -> None:
        self._mask: Any = None
        self._layers: dict[str, Any] = {}

    @property
    def waiting(self) -> Any:
        return self._mask

    def add(self, topic: str, image: Any) -> Paired | None:
        """The mask with its layers, once the last of them is there."""
        if topic in LAYERS:
            self._layers[topic] = image
        elif self._mask is not None:
            self._mask = image
            return self.release()  # layers that lag a whole frame must not starve the planner
        else:
            self._mask = image
        if self._mask is None or len(self._matching()) < len(self._layers):
            return None
        return self.release()

    def release(self) -> Paired:
        """The waiting mask with what there is. A missing layer is not awaited until it is back."""
        self._layers = self._matching()
        paired, self._mask = Paired(self._mask, dict(self._layers)), None
        return paired

    def _matching(self) -> dict[str, Any]:
        stamp = self._mask.header.stamp
        return {name: one for name, one in self._layers.items() if one.header.stamp == stamp}
