"""Frames that differ, and videos of them."""

from fractions import Fraction

import av
import cv2
import numpy as np

TICK = Fraction(1, 1000)


def view(index):
    coarse = np.random.default_rng(index).integers(0, 256, (6, 8, 3), np.uint8)
    return cv2.resize(coarse, (192, 144))


def which_view(rgb):
    return int(np.argmin([np.abs(rgb.astype(int) - view(index)).mean() for index in range(24)]))


def write_film(path, milliseconds, first=0):
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as file:
        stream = file.add_stream("libx264", 10, width=192, height=144, time_base=TICK)
        stream.codec_context.time_base = TICK
        for index, time in enumerate(milliseconds, first):
            frame = av.VideoFrame.from_ndarray(view(index), "rgb24")
            frame.pts, frame.time_base = time, TICK
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path
