"""Which of a bag's topics are the depth that goes with its camera, and depth's calibration."""

from contextlib import suppress
from typing import Any

from afrda_segmentation import InputError
from afrda_segmentation.recordings.bag_files import Bag
from afrda_segmentation.recordings.bag_topics import INPUTS, is_depth, nearest
from afrda_segmentation.recordings.bag_transforms import BagTransforms
from afrda_segmentation.recordings.cameras import IMAGE_TYPES, may_be_depth
from afrda_segmentation.recordings.messages import deserialised, type_of
from povnav_planner.calibration import camera_of
from povnav_planner.depth import NO_MOUNT, DepthFrames
from povnav_planner.message_fields import seconds
from povnav_planner.steps import STEPS_TOPIC

NO_DEPTH = "none"


def _firsts(bag: Bag, types: tuple[str, ...], but: str | None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for opening in bag.openings:
        if type_of(opening) in types and opening.topic != but:
            with suppress(InputError):
                found.setdefault(opening.topic, deserialised(opening))
    return found


def _require_usable(image: Any, info: Any, transforms: BagTransforms) -> None:
    if (colour := transforms.first("camera_info")) is None:
        raise ValueError("the colour camera has no calibration")
    frames, camera, stamp = DepthFrames(), camera_of(colour, NO_MOUNT), seconds(image.header)
    frames.add(image)
    frames.calibration = info
    transforms.resolve(lambda known: frames.aligned(stamp, camera, colour, known, stamp))


def choose_depth(
    bag: Bag, topics: dict[str, str], wanted: str | None, transforms: BagTransforms
) -> tuple[dict[str, str], list[str]]:
    """The topics, and notes on those left out. A drive of this stack's keeps what it had."""
    if wanted == NO_DEPTH:
        return {}, []
    ours, colour = STEPS_TOPIC in topics, transforms.first("image")
    images = _firsts(bag, IMAGE_TYPES[:2], topics["image"])
    infos = _firsts(bag, INPUTS["camera_info"][0], topics.get("camera_info"))
    usable = sorted(topic for topic, image in images.items() if is_depth(image))
    if wanted:
        candidates = [topic for topic in usable if topic.lstrip("/") == wanted.lstrip("/")]
        if not candidates:
            choices = "".join(f"\n  --depth {topic}" for topic in (*usable, NO_DEPTH))
            raise InputError(f"{bag.name} has no depth topic {wanted}.{choices}")
    else:
        named = [topic for topic in usable if ours or may_be_depth(topic)]
        candidates = nearest(named, topics["image"])
    frames = {topic: one.header.frame_id for topic, one in (images | infos).items()}
    notes: list[str] = []
    aligned = colour.header.frame_id if colour else ""
    for topic in sorted(candidates, key=lambda one: frames[one] != aligned):
        own = nearest([one for one in infos if ours or frames[one] == frames[topic]], topic)
        chosen = {"depth": topic} | ({"depth_info": own[0]} if own else {})
        try:
            if not ours:
                _require_usable(images[topic], infos[own[0]] if own else None, transforms)
            return chosen, notes
        except ValueError as error:
            if wanted:
                raise InputError(f"cannot use {topic} of {bag.name}: {error}") from error
            notes.append(f"Left out {topic}: {error}.")
    return {}, notes
