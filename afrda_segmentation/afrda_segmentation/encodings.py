"""Pixels of ROS images, live or recorded, to cv_bridge's conventions.

cv_bridge itself is not used: its binary breaks under NumPy 2.
"""

from typing import Any

import cv2
import numpy as np

from afrda_segmentation.errors import InputError
from afrda_segmentation.images import decode_rgb

# Bytes per pixel, and the conversion to RGB.
ENCODINGS: dict[str, tuple[int, int | None]] = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    # OpenCV names a Bayer pattern by its second row's second and third pixels.
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2RGB),
}


def _decompressed(data: np.ndarray, description: str) -> np.ndarray:
    """image_transport compresses a Bayer mosaic as a grey image, and names the pattern first."""
    rgb, original = decode_rgb(data, f"the '{description}' frame"), description.split(";")[0]
    mosaic = ENCODINGS[original][1] if original in ENCODINGS and "bayer" in original else None
    return rgb if mosaic is None else cv2.cvtColor(rgb[..., 0], mosaic)


def rgb_of(message: Any) -> np.ndarray:
    """Takes an Image or a CompressedImage, of rclpy or of rosbags."""
    data = np.frombuffer(message.data, np.uint8)
    if hasattr(message, "format"):
        return _decompressed(data, message.format)
    if message.encoding not in ENCODINGS:
        raise InputError(f"encoding '{message.encoding}' is not one of {', '.join(ENCODINGS)}")
    depth, conversion = ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    if not 0 < width * depth <= step or not 0 < height * step <= data.size:
        raise InputError(
            f"the frame is truncated: {data.size} bytes for {width}×{height}, step {step}"
        )
    if "bayer" in message.encoding and min(height, width) < 2:
        raise InputError(f"a Bayer frame cannot be {width}×{height}")
    if depth == 2 and width % 2:
        raise InputError(f"a YUV 4:2:2 frame cannot be {width} pixels wide")
    rows = data[: height * step].reshape(height, step)[:, : width * depth]
    pixels = rows.reshape(height, width, depth)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
