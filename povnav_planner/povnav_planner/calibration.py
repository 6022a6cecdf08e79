"""From a CameraInfo, rclpy's or a bag's, to a camera. One that cannot be true raises ValueError."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from povnav_planner.camera import FISHEYE_COEFFICIENTS, PINHOLE_COEFFICIENTS, Camera

# As ROS, Kalibr, RealSense and OpenCV name them, less case and punctuation.
FISHEYE_MODELS = re.compile(r"(pinhole)?equi(distant)?|(opencv)?fisheye|kannalabrandt\d?|kb4")
PINHOLE_MODELS = re.compile(
    r"plumbbob|rational(polynomial)?|(pinhole)?(radtan\d?|radialtangential)|pinhole|(full)?opencv"
    r"|(inverse|modified)?brown(conrady)?"
)
RECTIFIED_TOPIC = re.compile(r"(?<![a-z])(rect|rectified|undistort|undistorted)(?![a-z])")
OFF_CENTRE = 0.12  # of the width; another resolution's centre is further off than any lens's
MOST_STRETCH = 2.1  # of one axis against the other
FIELDS_OF_VIEW = (15.0, 175.0)  # degrees across, were the lens a pinhole
SAME_LENS = 0.003  # of the width
ASPECT_TOLERANCE = 0.02
LEAST_COVERED = 0.5  # of the way from the centre to the image's side


def _field(info: Any, name: str) -> np.ndarray:
    return np.array(getattr(info, name if hasattr(info, name) else name.upper()), float)  # ROS 1


def is_rectified(setting: str, image_topic: str) -> bool:
    """No message says so, but image_proc and the stereo cameras put it in the topic's name."""
    if setting == "auto":
        return bool(RECTIFIED_TOPIC.search(image_topic.lower()))
    return setting == "rectified"


def is_calibrated(info: Any, rectified: bool = False) -> bool:
    return bool(_field(info, "k")[0] or (rectified and _field(info, "p")[0]))


def camera_of(info: Any, mount: dict[str, Any], rectified: bool = False) -> Camera:
    """K and D describe raw frames, and P rectified ones."""
    if not is_calibrated(info, rectified):
        raise ValueError("the camera is uncalibrated (K is zero)")
    if rectified and _field(info, "p")[0]:
        matrix, lens = _field(info, "p").reshape(3, 4), {}
    else:
        matrix, lens = _field(info, "k").reshape(3, 3), _lens(info)
        if rectified and any(lens.values()):
            raise ValueError("the frames are rectified, but P, which describes those, is zero")
    (fx, _, cx), (_, fy, cy) = matrix[:2, :3].tolist()
    whole = Camera(info.width, info.height, fx, fy, cx, cy, **lens, **mount)
    _require_plausible(whole)
    return _as_delivered(whole, info)


def require_same_camera(calibration_frame: str, image_frame: str) -> None:
    """Drivers fill in other frame names carelessly, but two optical frames are two lenses."""
    frames = {calibration_frame.lstrip("/"), image_frame.lstrip("/")}
    if len(frames) > 1 and all("optical" in frame for frame in frames):
        raise ValueError(
            f"it is from '{image_frame}', but camera_info is another camera's, "
            f"'{calibration_frame}'"
        )


def has_same_lens(one: Any, other: Any) -> bool:
    """At any resolution."""
    first, second = (_field(info, "k")[:6] / max(info.width, 1) for info in (one, other))
    return bool(np.allclose(first, second, atol=SAME_LENS))


def has_shape_of(image: np.ndarray, camera: Camera) -> bool:
    """A rescaled image keeps its view. A cropped one does not, and needs its own calibration."""
    height, width = image.shape
    return abs(width * camera.height / (height * camera.width) - 1) <= ASPECT_TOLERANCE


def _lens(info: Any) -> dict[str, Any]:
    """Drivers pad the coefficients with zeros, or leave the last ones out."""
    name = re.sub(r"[\W_]", "", info.distortion_model.lower())
    coefficients = np.trim_zeros(_field(info, "d"), "b").tolist()
    fisheye = bool(FISHEYE_MODELS.fullmatch(name))
    only_a_pinholes = not name and len(_field(info, "d")) > FISHEYE_COEFFICIENTS[-1]
    if coefficients and not (fisheye or only_a_pinholes or PINHOLE_MODELS.fullmatch(name)):
        raise ValueError(
            f"distortion model '{info.distortion_model}' is not supported: calibrate as plumb_bob, "
            "rational_polynomial or equidistant, or use a rectified topic"
        )
    counts = FISHEYE_COEFFICIENTS if fisheye else PINHOLE_COEFFICIENTS
    missing = next((count - len(coefficients) for count in counts if count >= len(coefficients)), 0)
    return {"distortion": (*coefficients, *[0.0] * missing), "fisheye": fisheye}


def _require_plausible(camera: Camera) -> None:
    size = f"{camera.width}×{camera.height}"
    # A driver may well crop off the sky or the deck, so the centre may be in any row.
    if abs(camera.cx / camera.width - 0.5) > OFF_CENTRE or not 0 <= camera.cy <= camera.height:
        raise ValueError(
            f"its principal point ({camera.cx:g}, {camera.cy:g}) is not that of a {size} image: "
            "calibrate at this resolution, and give any crop as its roi"
        )
    focal = f"its focal length ({camera.fx:g}, {camera.fy:g})"
    if not 1 / MOST_STRETCH < camera.fx / camera.fy < MOST_STRETCH:
        raise ValueError(f"{focal} differs too much between the axes")
    side = camera.width / 2 / camera.fx
    view = math.degrees(2 * math.atan(side))
    if not FIELDS_OF_VIEW[0] < view < FIELDS_OF_VIEW[1]:
        raise ValueError(f"{focal} would make a {size} image {view:.0f}° wide: is it in pixels?")
    angles, radii = camera.lens_curve()
    is_pinched = 2 * math.degrees(np.interp(side, radii, angles)) < LEAST_COVERED * view
    if radii[-1] < LEAST_COVERED * side or is_pinched:
        raise ValueError(f"its distortion {camera.distortion} cannot be that of a {size} image")


def _as_delivered(whole: Camera, info: Any) -> Camera:
    """The driver crops to the region of interest, and then bins."""
    left, top = info.roi.x_offset, info.roi.y_offset
    width, height = info.roi.width or whole.width, info.roi.height or whole.height
    if left + width > whole.width or top + height > whole.height:
        raise ValueError(f"its roi lies outside its {whole.width}×{whole.height} image")
    cropped = replace(whole, width=width, height=height, cx=whole.cx - left, cy=whole.cy - top)
    across, down = max(info.binning_x, 1), max(info.binning_y, 1)
    return cropped if across == down else cropped.resized(width // across, height // down)
