"""Which of a bag's topics is the camera."""

import re
from contextlib import suppress

from afrda_segmentation.encodings import DEPTH_WORD, encoding_of, require_camera, video_codec
from afrda_segmentation.errors import InputError
from afrda_segmentation.recordings.bag_files import Bag, BagMessage
from afrda_segmentation.recordings.messages import PACKET_TYPE, deserialised, type_of

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage", PACKET_TYPE)
# image_transport adds a name to the image's topic. Clearpath puts it in the place of 'image'.
TRANSPORT = re.compile(r"(/image(_raw)?)?(/(compressed|ffmpeg|h26[45]|zstd))?$")
CAMERA_WORD = re.compile(r"cam|sensor|^(rgb|colou?r)$", re.IGNORECASE)


def is_named_as_depth(topic: str) -> bool:
    """Depth can be drawn in colours, but a 'depth_camera' has a colour picture too."""
    for part in reversed(topic.split("/")):
        if CAMERA_WORD.search(part):
            return False
        if DEPTH_WORD.search(part):
            return True
    return False


def may_be_depth(topic: str) -> bool:
    """Infrared and confidence images have depth's encodings too. An OAK calls it stereo."""
    return is_named_as_depth(topic) or "/stereo/" in topic


def _drawbacks(first: BagMessage) -> tuple[bool, int]:
    """Whether the topic is grey, and how much it is compressed."""
    message = None
    with suppress(InputError):  # those after a damaged one may be sound
        message = deserialised(first)
    if message is None:
        return False, IMAGE_TYPES.index(type_of(first))
    require_camera(message, first.topic)
    compression = 2 if video_codec(message) else IMAGE_TYPES.index(type_of(first))
    return encoding_of(message).startswith("mono"), compression


def _survey(bag: Bag) -> tuple[list[str], str]:
    """The topics to choose from, and a text that lists each camera's best."""
    usable, refusals = {}, {}
    for first in reversed(bag.openings):
        if type_of(first) in IMAGE_TYPES:
            try:
                if is_named_as_depth(first.topic):
                    raise InputError("it is named as depth")
                usable[first.topic] = _drawbacks(first)
            except InputError as error:
                refusals[first.topic] = f"\n  {first.topic}: {error}"
    cameras = {topic: TRANSPORT.sub("", topic) for topic in usable}
    best = sorted(
        topic
        for topic, camera in cameras.items()
        if usable[topic] == min(usable[twin] for twin in usable if cameras[twin] == camera)
    )
    if not best:
        return [], "It has no usable image topic." + "".join(refusals.values())
    in_colour = [topic for topic in best if not usable[topic][0]]
    return in_colour or best, "Usable topics:" + "".join(f"\n  --topic {topic}" for topic in best)


def camera_topic(bag: Bag, wanted: str | None) -> str:
    """As the bag spells it. A colour camera is preferred to grey ones."""
    topics, choices = _survey(bag)
    if not wanted:
        if len(topics) != 1:
            raise InputError(f"cannot tell which topic of {bag.name} to read. {choices}")
        return topics[0]
    cause = "it has no such image topic"
    for first in bag.openings:
        if first.topic.lstrip("/") == wanted.lstrip("/") and type_of(first) in IMAGE_TYPES:
            try:
                _drawbacks(first)
                return first.topic
            except InputError as error:
                cause = str(error)
    raise InputError(f"cannot read {wanted} from {bag.name}: {cause}. {choices}")
