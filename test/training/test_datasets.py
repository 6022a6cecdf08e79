import shutil
import unicodedata

import numpy as np
import pytest
from PIL import Image

from afrda_segmentation import InputError
from afrda_segmentation.images import write_image
from afrda_training.datasets import rugd, ycor
from afrda_training.datasets.labelled import IGNORED
from afrda_training.datasets.sources import CheckedSource, format_of, open_source
from afrda_training.datasets.target import target_frames
from afrda_training.recipe import Source, Target
from support import native

CLASSES = """\
classes:
  - {name: path, colour: [200, 200, 0]}
  - {name: tree, colour: [0, 90, 0]}
navigable: [path]
"""
LABELS = np.repeat([[0, 0, 1, 1, 1, IGNORED]], 4, axis=0).astype(np.uint8)
PALETTE = np.zeros((256, 3), np.uint8)
PALETTE[:2] = (200, 200, 0), (0, 90, 0)


def own_dataset(root, masks, extra=""):
    for folder in ("images", "masks"):
        (root / folder).mkdir()
        (root / folder / "Thumbs.db").write_bytes(b"stray")
        (root / folder / "._forêt 1.png").write_bytes(b"a macOS twin")
    (root / "classes.yaml").write_text(f"{CLASSES}masks: {masks}\n{extra}")
    Image.new("RGB", (6, 4)).save(root / "images" / "forêt 1.JPG", "JPEG")
    return root / "masks" / unicodedata.normalize("NFD", "forêt 1.PNG")


def paletted():
    image = Image.fromarray(LABELS)
    image.putpalette(PALETTE.tobytes())
    return image


@pytest.mark.parametrize(
    ("masks", "mask"),
    [
        ("indices", Image.fromarray(LABELS)),
        ("indices", Image.fromarray(LABELS.astype(np.uint16))),
        ("indices", paletted()),
        ("colours", paletted()),
        ("colours", Image.fromarray(PALETTE[LABELS])),
        ("colours", Image.fromarray(PALETTE[LABELS]).convert("RGBA")),
    ],
)
def test_own_masks_read_the_same_however_they_are_stored(tmp_path, masks, mask):
    mask.save(own_dataset(tmp_path, masks, "ignored_colour: [0, 0, 0]"), "PNG")
    frames = open_source(Source(root=tmp_path))
    assert len(frames) == 1 and frames.classes.navigable_ids == [0]
    np.testing.assert_array_equal(frames[0][1], LABELS)


def test_a_rotated_photograph_matches_a_mask_drawn_upright(tmp_path):
    Image.fromarray(LABELS).save(own_dataset(tmp_path, "indices"), "PNG")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (4, 6)).save(tmp_path / "images" / "forêt 1.JPG", "JPEG", exif=exif)
    assert open_source(Source(root=tmp_path))[0][0].shape == (4, 6, 3)


@pytest.mark.parametrize(
    ("mask", "complaint"),
    [
        (None, "has no mask of the same name"),
        (LABELS + np.uint8(1), r"1\.PNG has the value 2"),
        (LABELS.astype(np.uint16) * 257, "has the value 257"),
        (LABELS.T, "is 4×6, but .* is 6×4"),
        (PALETTE[LABELS], "palette or grey"),
        (np.full_like(LABELS, IGNORED), "no pixel is labelled"),
    ],
)
def test_a_bad_mask_is_named_before_training(tmp_path, mask, complaint):
    path = own_dataset(tmp_path, "indices")
    if mask is not None:
        Image.fromarray(mask).save(path, "PNG")
    with pytest.raises(InputError, match=complaint):
        CheckedSource.of(open_source(Source(root=tmp_path)), 1)


@pytest.mark.parametrize(("other", "lacking"), [(0, "tree"), (1, "path")])
def test_black_and_white_masks_are_refused_unless_partial(tmp_path, other, lacking):
    Image.fromarray(np.where(LABELS, 255, other).astype(np.uint8)).save(
        own_dataset(tmp_path, "indices"), "PNG"
    )
    with pytest.raises(InputError, match=f"no pixel is labelled {lacking} .* 255 is ignored"):
        open_source(Source(root=tmp_path))
    assert len(list(target_frames(Target(path="."), tmp_path))) == 1
    assert open_source(Source(root=tmp_path, unlabelled=["not_ground"]))
    (tmp_path / "previews").mkdir()
    assert open_source(Source(root=tmp_path))
    (tmp_path / "previews").rmdir()
    (tmp_path / "classes.yaml").write_text(f"{CLASSES}masks: indices\npartial: true")
    assert open_source(Source(root=tmp_path))


def test_each_blocking_class_needs_a_pixel_in_some_split(tmp_path):
    with_rock = CLASSES.replace("navigable", "  - {name: rock, colour: [9, 9, 9]}\nnavigable")
    (tmp_path / "classes.yaml").write_text(f"{with_rock}masks: indices")
    for split in ("train", "val"):
        for folder in ("images", "masks"):
            write_image(tmp_path / split / folder / "a.png", LABELS)
    with pytest.raises(InputError, match="no pixel is labelled rock"):
        open_source(Source(root=tmp_path, split="val"))
    write_image(tmp_path / "train/masks/a.png", LABELS.clip(max=2))
    assert open_source(Source(root=tmp_path, split="val"))


def test_gta_is_told_by_its_labels_and_its_bad_frames_are_left_out(tmp_path, capsys):
    native.gta(tmp_path)
    for name in ("15188", "17705"):
        (tmp_path / f"images/{name}.png").touch()
    assert len(CheckedSource.of(open_source(Source(root=tmp_path)), 1).frames) == 3
    said = capsys.readouterr().err
    assert "gta format" in said and "15188.png and 17705.png" in said
    for name in native.NAMES:
        write_image(tmp_path / f"labels/{name}.png", native.labels(1, 7).astype(np.uint8))
    with pytest.raises(InputError, match="no known dataset"):
        format_of(tmp_path)


def test_a_truncated_photograph_is_named_before_training(tmp_path):
    rgb = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
    ycor.write_frame(tmp_path / "train" / "a", rgb, rgb[..., 0] % 8)
    path = tmp_path / "train" / "a" / "rgb.jpg"
    path.write_bytes(path.read_bytes()[:-4000])
    with pytest.raises(InputError, match=r"rgb\.jpg is damaged"):
        CheckedSource.of(open_source(Source(root=tmp_path)), 1)
    with pytest.raises(InputError, match="no split 'val'"):
        open_source(Source(root=tmp_path, split="val"))
    with pytest.raises(InputError, match="no known dataset"):
        open_source(Source(root=tmp_path / "train" / "a"))


def test_a_dataset_serves_as_a_target_without_its_labels(tmp_path):
    (tmp_path / "splits").mkdir()
    (tmp_path / "splits" / "brown.txt").write_text("b\r\n\r\n", encoding="utf-8-sig")
    for name, width in (("a", 8), ("b", 16)):
        ycor.write_frame(tmp_path / "frames" / name, np.zeros((4, width, 3), np.uint8), LABELS)
        (tmp_path / "frames" / name / "labels.png").unlink()
    assert [rgb.shape[1] for rgb in target_frames(Target(path=".", split="brown"), tmp_path)] == [
        16
    ]


def test_rugd_is_split_by_sequence_and_has_its_own_colour_maps_classes(samples):
    def sequences(split):
        return {image.parent.name for image, _ in open_source(Source(root=root, split=split)).pairs}

    root = samples / "rugd"
    assert sequences("train") == {"trail", "trail-3", "trail-4", "park-2"}
    assert sequences("test") == {"creek", "park-1"}
    lines = (root / rugd.ANNOTATIONS / "RUGD_annotation-colormap.txt").read_text().splitlines()
    colours = [tuple(map(int, line.split()[2:])) for line in lines]
    assert [entry.colour for entry in rugd.CLASSES.classes] == colours[1:]


def test_rugds_void_is_ignored_and_an_unknown_colour_is_named(samples, tmp_path):
    for folder in (rugd.FRAMES, rugd.ANNOTATIONS):
        (tmp_path / folder / "trail").mkdir(parents=True)
        name = f"{folder}/trail/trail_00001.png"
        shutil.copyfile(samples / "rugd" / name, tmp_path / name)
    frames, mask = open_source(Source(root=tmp_path)), Image.open(tmp_path / name)
    mask.putpixel((0, 0), (0, 0, 0))
    mask.putpixel((1, 0), (102, 0, 0))
    mask.save(tmp_path / name)
    assert frames[0][1][0, :2].tolist() == [IGNORED, rugd.CLASSES.names.index("log")]
    mask.putpixel((2, 0), (103, 0, 0))
    mask.save(tmp_path / name)
    with pytest.raises(InputError, match=r"trail_00001\.png has the colour \(103, 0, 0\)"):
        frames[0]


def test_rellis_reads_with_or_without_its_split_files(samples, tmp_path):
    frames = open_source(Source(root=samples / "rellis3d"))
    present = {frames.classes.names[index] for index in np.unique(frames[0][1])}
    assert {"grass", "tree", "sky", "person", "puddle", "mud"} <= present
    (tmp_path / "00000").symlink_to(samples / "rellis3d")
    line = " ".join(f"00000/{path.relative_to(samples / 'rellis3d')}" for path in frames.pairs[0])
    (tmp_path / "val.lst").write_text(line + "\n")
    np.testing.assert_array_equal(
        open_source(Source(root=tmp_path, split="val"))[0][1], frames[0][1]
    )
