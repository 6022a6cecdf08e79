"""A drive as a video: four views of each frame, and a map if there is one."""

from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np

PANEL = (480, 360)
MAP_SIZE = (400, 2 * PANEL[1])
TICK = Fraction(1, 1000)
LONGEST_PAUSE = 1.0
# Slower presets take as long as the network. The two extras win back a third of the size.
ENCODING = {"preset": "ultrafast", "crf": "28", "x264-params": "deblock=1:subme=1"}


def _fill(panel: np.ndarray, image: np.ndarray, title: str) -> None:
    scale = min(panel.shape[0] / image.shape[0], panel.shape[1] / image.shape[1])
    rows, columns = (max(round(scale * side), 1) for side in image.shape[:2])
    top, left = (panel.shape[0] - rows) // 2, (panel.shape[1] - columns) // 2
    inside = panel[top : top + rows, left : left + columns]
    cv2.resize(image, (columns, rows), inside, interpolation=cv2.INTER_AREA)
    (width, _), _ = cv2.getTextSize(title, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 1)
    panel[:26, : width + 16] //= 4
    cv2.putText(
        panel, title, (8, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 255), 1, cv2.LINE_AA
    )


def titled(image: np.ndarray, size: tuple[int, int], title: str) -> np.ndarray:
    panel = np.zeros((size[1], size[0], 3), np.uint8)
    _fill(panel, image, title)
    return panel


def four_panels(
    rgb: np.ndarray, classes: np.ndarray, navigability: np.ndarray, plan: np.ndarray, reason: str
) -> np.ndarray:
    width, height = PANEL
    picture = np.zeros((2 * height, 2 * width, 3), np.uint8)
    _fill(picture[:height, :width], rgb, "Camera")
    _fill(picture[:height, width:], classes, "Classes")
    _fill(picture[height:, :width], navigability, "Navigability")
    _fill(picture[height:, width:], cv2.addWeighted(plan, 1.0, rgb, 0.45, -20), f"Plan: {reason}")
    return picture


class VideoWriter:
    """H.264, since browsers play that and OpenCV's wheel cannot write it."""

    def __init__(self, path: Path) -> None:
        self._file = av.open(str(path.absolute()), "w", options={"movflags": "+faststart"})
        self._stream = self._file.add_stream("libx264", 10, ENCODING)
        self._stream.codec_context.time_base = TICK
        self._stamp: float | None = None
        self._seconds = 0.0

    def write(self, picture: np.ndarray, stamp: float) -> None:
        if self._stamp is None:
            self._stream.height, self._stream.width = picture.shape[:2]
        else:
            self._seconds += min(max(stamp - self._stamp, 2 * float(TICK)), LONGEST_PAUSE)
        self._stamp = stamp
        planes: np.ndarray = cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)  # faster than FFmpeg
        frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
        frame.pts, frame.time_base = round(self._seconds / TICK), TICK
        self._file.mux(self._stream.encode(frame))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._stamp is not None:
            self._file.mux(self._stream.encode())
        self._file.close()
