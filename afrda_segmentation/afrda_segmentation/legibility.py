"""Whether a frame shows enough to be read, judged on a small grey copy of it."""

import cv2
import numpy as np

from afrda_segmentation.images import resize_for_network

LONG_SIDE, LEAST_SIDE = 160, 32  # of the copy, in which most of the sensor's noise cancels
# Grey levels. A tenth of full brightness, with its noise, ends below DARK.
DARK, BLACK = 29, 16
VEIL = 105  # the paler the darkest parts are beyond this level, the more contrast is needed
LEAST_DETAIL = 0.25  # above the noise
TILES, HIDDEN_SHARE = (8, 3), 0.75  # of the ground ahead
COARSE = 5  # pixels of the halved copy: 40 of a frame that is 640 wide
LEAST_SHARPNESS = 0.1
FORESHORTENING = 1.05


def grey_copy(rgb: np.ndarray) -> np.ndarray:
    """It keeps the frame's proportions, and its sides are even."""
    height, width = rgb.shape[:2]
    scale = LONG_SIDE / max(height, width)
    size = (2 * round(max(scale * side, LEAST_SIDE) / 2) for side in (width, height))
    return resize_for_network(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), *size)


def illegible(grey: np.ndarray) -> str:
    """Why the frame of which this is the `grey_copy` cannot be read, or an empty string."""
    counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).cumsum()
    darkest, most, brightest = counts.searchsorted(np.multiply((0.005, 0.95, 0.995), grey.size))
    if brightest < DARK or most < BLACK:  # a lamp or two do not light a scene
        return "the frame is dark: the lens is covered, or there is too little light"
    if brightest - darkest < darkest - VEIL:
        return "the frame is featureless: the camera is blinded by fog, glare or dirt on the lens"
    fine = grey.astype(np.float32)
    halved = cv2.resize(fine, None, fx=0.5, fy=0.5)
    if _blank_ground_share(fine, halved) > HIDDEN_SHARE:
        return "the ground ahead is featureless: something covers the lens, or glare hides it"
    if _is_blurred(halved):
        return "the frame is too blurred to read"
    return ""


def lacks_foreshortening(grey: np.ndarray) -> bool:
    """Ground that is seen upright varies faster down the frame than across it."""
    lower = grey[len(grey) // 2 :].astype(np.float32)
    # Over one pixel, resizing itself would favour a direction.
    across, down = (_bending(lower, step, 2, cv2.NORM_L1) for step in ((0, 1), (1, 0)))
    return across > FORESHORTENING * down


def _blank_ground_share(fine: np.ndarray, halved: np.ndarray) -> float:
    """Networks take a blank patch low in the frame for smooth trail."""
    rows, columns = halved.shape
    ahead = np.s_[2 * rows // 3 : -2, columns // 4 : -columns // 4]
    # A hand or a film of mud is shaded, which is no detail.
    detail = (halved - cv2.blur(halved, (5, 5)))[ahead]
    # The checker pattern of four pixels holds as much noise as their mean, and little else.
    corners = [fine[row::2, column::2][ahead] for row in (0, 1) for column in (0, 1)]
    noise = (corners[0] - corners[1] - corners[2] + corners[3]) / 4
    moments = cv2.merge([detail, detail * detail - noise * noise])
    mean, square = cv2.split(cv2.resize(moments, TILES, interpolation=cv2.INTER_AREA))
    return float((square - mean * mean < LEAST_DETAIL**2).mean())


def _is_blurred(halved: np.ndarray) -> bool:
    """Scenes have detail at every scale. Blur takes the fine part, in one direction or in all."""
    smooth = cv2.blur(halved, (2, 2))  # noise would pass for fine detail
    return any(
        _bending(smooth, step, 1) < LEAST_SHARPNESS * _bending(smooth, step, COARSE)
        for step in ((0, 1), (1, 0), (1, 1), (1, -1))
    )


def _bending(
    image: np.ndarray, step: tuple[int, int], reach: int, norm: int = cv2.NORM_L2
) -> float:
    """The size of the second differences over `reach` steps, which even shading does not have."""
    rows, columns = image.shape
    before, middle, after = (
        image[COARSE + down : rows - COARSE + down, COARSE + right : columns - COARSE + right]
        for down, right in ((count * step[0], count * step[1]) for count in (-reach, 0, reach))
    )
    return cv2.norm(cv2.addWeighted(before, 0.5, after, 0.5, 0), middle, norm)
