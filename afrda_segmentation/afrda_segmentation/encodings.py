"""Pixels of ROS images, live or recorded, to cv_bridge's conventions.

cv_bridge itself is not used: its binary breaks under NumPy 2.
"""

import re
from typing import Any, NamedTuple

import cv2
import numpy as np

from afrda_segmentation.errors import InputError
from afrda_segmentation.images import decode_rgb


class Layout(NamedTuple):
    channels: int
    to_rgb: int | None
    sample_bytes: int = 1
    chroma_rows: float = 0  # that follow in a plane of their own, for each row of the picture


_CHANNELS = {
    "rgb": Layout(3, None),
    "bgr": Layout(3, cv2.COLOR_BGR2RGB),
    "rgba": Layout(4, cv2.COLOR_RGBA2RGB),
    "bgra": Layout(4, cv2.COLOR_BGRA2RGB),
    "mono": Layout(1, cv2.COLOR_GRAY2RGB),
    # OpenCV names a Bayer pattern by its second row's second and third pixels.
    "bayer_rggb": Layout(1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": Layout(1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": Layout(1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": Layout(1, cv2.COLOR_BayerGB2RGB),
}
ENCODINGS = {
    **{f"{name}8": layout for name, layout in _CHANNELS.items()},
    **{f"{name}16": layout._replace(sample_bytes=2) for name, layout in _CHANNELS.items()},
    **dict.fromkeys(("uyvy", "yuv422"), Layout(2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), Layout(2, cv2.COLOR_YUV2RGB_YUY2)),
    "nv12": Layout(1, cv2.COLOR_YUV2RGB_NV12, chroma_rows=0.5),
    "nv21": Layout(1, cv2.COLOR_YUV2RGB_NV21, chroma_rows=0.5),
    "nv24": Layout(1, None, chroma_rows=2),
}
# cv_bridge gives an OpenCV picture these names, unless it is told better.
OPENCV_TYPES = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8"}
OPENCV_TYPES |= {"16uc3": "bgr16", "16uc4": "bgra16"}
DEPTH_ENCODING = re.compile(r"^(16[us]c1|32[fs]c1|64fc1|z16)\b|compresseddepth")
DEPTH_WORD = re.compile(r"(?<![a-z])(depth|disparity)(?![a-z])", re.IGNORECASE)
# By any name of the codec or of an encoder for it.
VIDEO_CODECS = {"h264": r"[hx]\.?264|avc", "hevc": r"[hx]\.?265|hevc", "av1": "av1", "vp9": "vp9"}


def _description(message: Any) -> str:
    return message.encoding if hasattr(message, "encoding") else message.format


def encoding_of(message: Any) -> str:
    """Of a compressed frame, the encoding that it had before, if it says."""
    name = _description(message).split(";")[0].strip().lower()
    return OPENCV_TYPES.get(name, name)


def video_codec(message: Any) -> str | None:
    """FFmpeg's name for the decoder, if the message is a packet of a video stream."""
    name = _description(message).lower()
    return next((codec for codec, form in VIDEO_CODECS.items() if re.search(form, name)), None)


def require_camera(message: Any, topic: str) -> None:
    """Some drivers call depth mono16, and then only its topic tells it from a grey picture."""
    encoding, description = encoding_of(message), _description(message)
    if DEPTH_ENCODING.search(description.lower()) or (
        encoding == "mono16" and DEPTH_WORD.search(topic)
    ):
        raise InputError(f"this '{description}' image is depth, not a camera's picture")
    if hasattr(message, "step") and encoding not in ENCODINGS:
        raise InputError(f"encoding '{description}' is not one of {', '.join(ENCODINGS)}")


def _decompressed(message: Any, data: np.ndarray) -> np.ndarray:
    """image_transport compresses a Bayer mosaic as a grey image, and names the pattern first."""
    description, original = _description(message), encoding_of(message)
    if video_codec(message):
        raise InputError(
            f"'{description}' is a video stream, which is read only from bags: "
            "give image:= the camera's raw or JPEG topic"
        )
    rgb = decode_rgb(data, f"the '{description}' frame")
    is_mosaic = original.startswith("bayer") and not re.search("compressed (bgr|rgb)", description)
    mosaic = ENCODINGS[original].to_rgb if is_mosaic and original in ENCODINGS else None
    return rgb if mosaic is None else cv2.cvtColor(rgb[..., 0], mosaic)


def _rows(message: Any, data: np.ndarray, layout: Layout) -> np.ndarray:
    """The bytes of every plane, with any padding."""
    count = round(message.height * (1 + layout.chroma_rows))
    unpadded = message.width * layout.channels * layout.sample_bytes
    # With no byte to spare there is no padding, whatever a driver has left in `step`.
    step = unpadded if data.size == count * unpadded else message.step
    size = f"{data.size} bytes for {message.width}×{message.height} {message.encoding}"
    if not 0 < count * max(step, unpadded) <= data.size or not unpadded:
        raise InputError(f"the frame is truncated: {size}, step {step}")
    if step < unpadded:
        raise InputError(f"the frame's step, {step}, is less than a row's {unpadded} bytes: {size}")
    return data[: count * step].reshape(count, step)


def _as_yuyv(rows: np.ndarray, width: int, height: int) -> np.ndarray:
    """OpenCV has no NV24, which is YUYV with each pixel doubled."""
    luma, chroma = rows[:height, :width], rows[height:].reshape(height, -1)[:, : 2 * width]
    return np.dstack([luma.repeat(2, axis=1), chroma])


def rgb_of(message: Any, topic: str = "") -> np.ndarray:
    """Takes an Image or a CompressedImage, of rclpy or of rosbags."""
    require_camera(message, topic)
    data = np.frombuffer(message.data, np.uint8)
    if not hasattr(message, "step"):
        return _decompressed(message, data)
    encoding, width, height = encoding_of(message), message.width, message.height
    layout = ENCODINGS[encoding]
    halved = width % 2 * (layout.channels == 2) or (width | height) % 2 * (layout.chroma_rows % 1)
    if halved or (encoding.startswith("bayer") and min(height, width) < 2):
        raise InputError(f"a {encoding} frame cannot be {width}×{height}")
    rows = _rows(message, data, layout)
    if layout.sample_bytes == 2:  # the high byte of each
        rows = rows[:, (0 if message.is_bigendian else 1) :: 2]
    if encoding == "nv24":
        return cv2.cvtColor(_as_yuyv(rows, width, height), cv2.COLOR_YUV2RGB_YUY2)[:, ::2].copy()
    pixels = rows[:, : width * layout.channels].reshape(-1, width, layout.channels)
    return pixels if layout.to_rgb is None else cv2.cvtColor(pixels, layout.to_rgb)
