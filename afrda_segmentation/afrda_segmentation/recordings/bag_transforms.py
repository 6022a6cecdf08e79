"""Where a bag's sensors are mounted, by the TF of its first seconds."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from afrda_segmentation.errors import InputError
from afrda_segmentation.recordings.bag_files import Bag
from afrda_segmentation.recordings.messages import deserialised
from povnav_planner.inputs import add_transforms
from povnav_planner.navigation.frames import Transforms, camera_mount
from povnav_planner.node_settings import NodeSettings

PATIENCE = 10.0  # seconds after the first frame. Each publisher's transforms arrive on their own.
Answer = TypeVar("Answer")


class BagTransforms:
    """The bag is read no further than a question needs. `topics` are those of choose_topics."""

    def __init__(self, bag: Bag, topics: Mapping[str, str]) -> None:
        self._bag, self._topics, self._transforms = bag, topics, Transforms()
        self._unread = self._links()
        self.read: list[Any] = []  # the static ones so far

    def resolve(self, question: Callable[[Transforms], Answer]) -> Answer:
        """The question raises ValueError while it lacks a transform."""
        while True:
            try:
                return question(self._transforms)
            except ValueError:
                if (links := next(self._unread, None)) is None:
                    raise
                add_transforms(self._transforms, links, static=True)

    def mount(self, base_height: float) -> dict[str, float]:
        """As camera.* parameters. Raises ValueError, saying why there are none."""
        lens = self.first("camera_info") or self.first("image")
        camera = lens.header.frame_id if lens else ""
        body = getattr(self.first("odom"), "child_frame_id", "") or "base_link"
        mount = self.resolve(lambda known: camera_mount(known, body, camera, base_height, 0.0))
        parameters = {f"camera.{name}": round(value, 4) for name, value in mount.items()}
        NodeSettings.from_parameters(parameters)
        return parameters

    def first(self, name: str) -> Any:
        """The topic's first message, or None."""
        for opening in self._bag.openings:
            if opening.topic == self._topics.get(name):
                with suppress(InputError):
                    return deserialised(opening)
        return None

    def _links(self) -> Iterator[Any]:
        names = {self._topics[name]: name for name in ("tf", "tf_static") if name in self._topics}
        start = next(one.time for one in self._bag.openings if one.topic == self._topics["image"])
        for raw in self._bag.messages() if names else ():
            if raw.time > start + PATIENCE:
                return
            if raw.topic in names:
                with suppress(InputError):
                    links = deserialised(raw)
                    self.read += [links] * (names[raw.topic] == "tf_static")
                    yield links
