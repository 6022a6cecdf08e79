"""Photographs as cameras write them, and the limits on files."""

import resource
import tracemalloc
import zlib

import numpy as np
import pytest
from PIL import Image

from afrda_segmentation import InputError
from afrda_segmentation.images import read_rgb, write_image
from afrda_segmentation.segment_files import output_stems
from afrda_segmentation.settings import parse_yaml
from afrda_training.datasets.labelled import read_mask
from support.films import view


@pytest.mark.parametrize(("name", "kind"), [("IMG_1.HEIC", "HEIF"), ("a.avif", "AVIF")])
def test_a_phones_photograph_is_found_and_read_upright(tmp_path, name, kind):
    exif, path = Image.Exif(), tmp_path / name
    exif[0x0112] = 6
    Image.fromarray(np.rot90(view(0))).save(path, kind, exif=exif.tobytes(), quality=90)
    assert list(output_stems([tmp_path], tmp_path / "out")) == [path]
    assert np.abs(read_rgb(path).astype(int) - view(0)).mean() < 3
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        read_rgb(path)


@pytest.mark.parametrize("subsampling", ["4:4:4", "4:2:2", "4:2:0"])
def test_a_jpeg_gives_the_same_pixels_with_and_without_exif(tmp_path, subsampling):
    exif, picture = Image.Exif(), Image.fromarray(view(0)[:-3, :-5])
    exif[0x0112] = 1
    picture.save(tmp_path / "bare.jpg", subsampling=subsampling)
    picture.save(tmp_path / "tagged.jpg", subsampling=subsampling, exif=exif)
    assert np.array_equal(read_rgb(tmp_path / "bare.jpg"), read_rgb(tmp_path / "tagged.jpg"))


def test_a_jpeg_with_a_hole_is_named_and_a_padded_one_reads(tmp_path, capsys):
    write_image(path := tmp_path / "a.jpg", view(0))
    sound, whole = read_rgb(path), path.read_bytes()
    path.write_bytes(whole[:-2] + bytes(64) + whole[-2:])
    assert (read_rgb(path) == sound).all() and "a.jpg may be damaged" in capsys.readouterr().err
    path.write_bytes(whole[:2000] + whole[4000:])
    with pytest.raises(InputError, match=r"a\.jpg is damaged"):
        read_rgb(path)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [10_001, 24_000])
@pytest.mark.parametrize("read", [read_rgb, lambda path: read_mask(path, colours=True)])
def test_a_huge_picture_is_refused_by_its_header(tmp_path, side, read):
    Image.new("1", (8, 8)).save(path := tmp_path / "huge.png")
    data = bytearray(path.read_bytes())
    data[16:24] = 2 * side.to_bytes(4)
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    path.write_bytes(data)
    with pytest.raises(InputError, match=r"huge\.png is .*100,000,000-pixel limit"):
        read(path)


@pytest.mark.parametrize("form", ["[%s]", "{<<: [%s]}"])
def test_aliases_serve_until_they_multiply(form):
    def nested(depth):
        levels = (f"a{n + 1}: &a{n + 1} {form % ', '.join([f'*a{n}'] * 9)}" for n in range(depth))
        return "\n".join(["a0: &a0 {x: 1}", *levels])

    assert parse_yaml(nested(1), "few")["a1"] in ([{"x": 1}] * 9, {"x": 1})
    tracemalloc.start()
    for text in (nested(7), "&a [*a]"):
        with pytest.raises(InputError, match=r"many .* aliases expand past the limit"):
            parse_yaml(text, "many")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6


def test_a_write_that_runs_out_of_room_leaves_what_was_there(tmp_path):
    write_image(path := tmp_path / "mask.png", view(0))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match=r"mask\.png"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            write_image(path, view(1))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path] and (read_rgb(path) == view(0)).all()
