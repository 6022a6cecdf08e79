"""The demo's video: four views of a frame beside a map."""

import subprocess
from pathlib import Path
from typing import Self

import cv2
import numpy as np

PANEL = (480, 360)
MAP_SIZE = (400, 2 * PANEL[1])
FRAME_SIZE = (2 * PANEL[0] + MAP_SIZE[0], MAP_SIZE[1])


def _titled(image: np.ndarray, size: tuple[int, int], title: str) -> np.ndarray:
    panel: np.ndarray = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    (width, _), _ = cv2.getTextSize(title, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 1)
    panel[:26, : width + 16] //= 4
    cv2.putText(
        panel, title, (8, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 255), 1, cv2.LINE_AA
    )
    return panel


def compose(
    rgb: np.ndarray,
    classes: np.ndarray,
    navigability: np.ndarray,
    plan: np.ndarray,
    map_picture: np.ndarray,
    caption: str,
) -> np.ndarray:
    top = [_titled(rgb, PANEL, "Camera"), _titled(classes, PANEL, "Classes")]
    plan_on_camera = cv2.addWeighted(plan, 1.0, rgb, 0.45, -20)
    bottom = [_titled(navigability, PANEL, "Navigability"), _titled(plan_on_camera, PANEL, "Plan")]
    views = np.vstack([np.hstack(top), np.hstack(bottom)])
    return np.hstack([views, _titled(map_picture, MAP_SIZE, caption)])


class VideoWriter:
    """H.264 through ffmpeg, since browsers play that and OpenCV's wheel cannot write it."""

    def __init__(self, path: Path, frames_per_second: float) -> None:
        size = "x".join(map(str, FRAME_SIZE))
        source = f"-f rawvideo -pix_fmt rgb24 -s {size} -r {frames_per_second:g} -i -"
        encoding = "-c:v libx264 -preset veryfast -crf 25 -pix_fmt yuv420p -movflags +faststart"
        command = ["ffmpeg", "-v", "error", *source.split(), *encoding.split(), str(path.resolve())]
        self._ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE)

    def write(self, frame: np.ndarray) -> None:
        assert self._ffmpeg.stdin
        self._ffmpeg.stdin.write(frame.tobytes())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._ffmpeg.communicate()
        if self._ffmpeg.returncode and not failure:
            raise ChildProcessError("ffmpeg could not write the video")
