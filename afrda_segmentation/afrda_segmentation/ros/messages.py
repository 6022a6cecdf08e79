"""Image messages for the node to publish."""

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header


def image_message(pixels: np.ndarray, header: Header) -> Image:
    height, width = pixels.shape[:2]
    encoding = "rgb8" if pixels.ndim == 3 else "mono8"
    image = Image(header=header, height=height, width=width, encoding=encoding, step=pixels[0].size)
    image.data.frombytes(np.ascontiguousarray(pixels).data)  # assigning would check every byte
    return image
