import array

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import CompressedImage, Image

from afrda_segmentation import InputError
from afrda_segmentation.encodings import rgb_of

COLOUR = {"r": 200, "g": 110, "b": 30, "a": 255}
YUV = {"y": 126, "u": 79, "v": 173}  # the same colour, in BT.601


def message(encoding, rows, padding=5):
    pixels = np.tile(np.array(rows, np.uint8), (8 // len(rows), 4))
    padded = np.pad(pixels, ((0, 0), (0, padding)))
    image = Image(height=8, width=8, encoding=encoding, step=padded.shape[1])
    image.data = array.array("B", padded.tobytes())
    return image


def two_pixels(order, values=COLOUR):
    return [values[channel] for channel in order]


@pytest.mark.parametrize(
    "image",
    [
        *(
            message(f"{order}8", [two_pixels(2 * order)])
            for order in ("rgb", "bgr", "rgba", "bgra")
        ),
        *(
            message(f"bayer_{order}8", [two_pixels(order[:2]), two_pixels(order[2:])])
            for order in ("rggb", "bggr", "gbrg", "grbg")
        ),
        message("yuv422", [two_pixels("uyvy", YUV)]),
        message("yuv422_yuy2", [two_pixels("yuyv", YUV)]),
    ],
    ids=lambda image: image.encoding,
)
def test_padded_encodings_give_the_same_colour(image):
    np.testing.assert_allclose(rgb_of(image), np.full((8, 8, 3), (200, 110, 30)), atol=2)


def image_of(encoding, rows, height, width, **fields):
    fields = {"step": rows[0].nbytes, "data": array.array("B", rows.tobytes())} | fields
    return Image(encoding=encoding, height=height, width=width, **fields)


@given(
    st.sampled_from(["rgb", "bgr", "rgba", "bgra", "mono", "bayer_rggb", "bayer_gbrg"]),
    st.sampled_from("<>"),
    st.integers(0, 3),
)
def test_sixteen_bits_read_as_their_eight(name, order, padding):
    channels = len(name) if "rgb" in (name[:3], name[2::-1]) else 1
    high, low = np.random.default_rng(0).integers(0, 256, (2, 6, 8 * channels + padding), np.uint8)
    deep = (256 * high.astype(int) + low).astype(f"{order}u2")
    np.testing.assert_array_equal(
        rgb_of(image_of(f"{name}16", deep, 6, 8, is_bigendian=int(order == ">"))),
        rgb_of(image_of(f"{name}8", high, 6, 8)),
    )


@pytest.mark.parametrize("padding", [0, 8])
@pytest.mark.parametrize("encoding", ["nv12", "nv21", "nv24"])
def test_planar_frames_give_their_colours(encoding, padding):
    rgb = np.random.default_rng(0).integers(30, 220, (3, 4, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    y, u, v = av.VideoFrame.from_ndarray(rgb, "rgb24").to_ndarray(format="yuv444p")
    chroma = np.dstack([v, u] if encoding == "nv21" else [u, v])
    chroma = chroma.reshape(12, 32) if encoding == "nv24" else chroma[::2, ::2].reshape(6, 16)
    planes = [np.pad(one, ((0, 0), (0, padding * one.shape[1] // 16))) for one in (y, chroma)]
    rows = np.vstack([plane.reshape(-1, 16 + padding) for plane in planes])
    np.testing.assert_allclose(rgb_of(image_of(encoding, rows, 12, 16)), rgb, atol=3)
    with pytest.raises(InputError, match="truncated"):
        rgb_of(image_of(encoding, rows[:13], 12, 16))


@pytest.mark.parametrize(("encoding", "step"), [("8UC3", 12), ("BGR8", 8), ("bgr8", 0)])
def test_an_opencv_type_or_a_wrong_step_reads_as_bgr(encoding, step):
    bgr = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)
    assert (rgb_of(image_of(encoding, bgr, 2, 4, step=step)) == bgr[..., ::-1]).all()


def test_depth_and_a_live_video_stream_are_named():
    depth = image_of("mono16", np.full((2, 4), 3000, np.uint16), 2, 4)
    assert (rgb_of(depth, "/thermal/image") == 3000 // 256).all()
    with pytest.raises(InputError, match="is depth"):
        rgb_of(depth, "/camera/depth/image")
    with pytest.raises(InputError, match="is depth"):
        rgb_of(CompressedImage(format="16UC1; png compressed"))
    with pytest.raises(InputError, match="video stream"):
        rgb_of(CompressedImage(format="h264"))


def test_jpeg_gives_the_same_colour():
    encoded = cv2.imencode(".jpg", np.full((8, 8, 3), (30, 110, 200), np.uint8))[1]
    image = CompressedImage(format="jpeg", data=array.array("B", encoded.tobytes()))
    np.testing.assert_allclose(rgb_of(image), np.full((8, 8, 3), (200, 110, 30)), atol=3)


def test_a_jpeg_with_an_absurd_size_is_named():
    encoded = bytearray(cv2.imencode(".jpg", np.zeros((8, 8, 3), np.uint8))[1])
    size = encoded.index(b"\xff\xc0") + 5
    encoded[size : size + 4] = 2 * (40_000).to_bytes(2)
    with pytest.raises(InputError, match="pixel limit"):
        rgb_of(CompressedImage(format="jpeg", data=array.array("B", encoded)))


def test_unknown_and_truncated_frames_are_named():
    with pytest.raises(InputError, match="32FC1"):
        rgb_of(message("32FC1", [[0, 0]]))
    with pytest.raises(InputError, match="truncated"):
        rgb_of(message("rgb8", [[0, 0]]))


def test_grey_and_a_compressed_bayer_mosaic_give_their_colours():
    assert (rgb_of(message("mono8", [[90, 90]])) == 90).all()
    mosaic = np.tile(np.array([two_pixels("rg"), two_pixels("gb")], np.uint8), (4, 4))
    data = array.array("B", cv2.imencode(".png", mosaic)[1].tobytes())
    image = CompressedImage(format="bayer_rggb8; png compressed bayer_rggb8", data=data)
    assert (rgb_of(image) == (200, 110, 30)).all()


@given(st.floats(0, 0.99))
def test_a_jpeg_cut_short_is_named(kept):
    noise = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    encoded = cv2.imencode(".jpg", noise)[1].tobytes()
    with pytest.raises(InputError, match="damaged"):
        data = array.array("B", encoded[: int(kept * len(encoded))])
        rgb_of(CompressedImage(format="jpeg", data=data))
