"""One scene, as each labelling tool exports it: a rock on a trail, below an unlabelled wood."""

import base64
import io
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools import mask as coco

from afrda_segmentation import InputError
from afrda_segmentation.images import write_image
from afrda_training.datasets.exports import regions
from afrda_training.datasets.labelled import IGNORED
from afrda_training.datasets.sources import open_source
from afrda_training.datasets.target import target_frames
from afrda_training.recipe import Source, Target
from afrda_training.scoring.command import evaluate

NAMES = ["background", "Forest trail", "rock"]
SCENE = np.zeros((24, 32), np.uint8)
SCENE[10:], SCENE[14:18, 4:12] = 1, 2
PALETTE = np.uint8([(0, 0, 0), (250, 50, 83), (51, 221, 255)])
PHOTO = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
TRAIL, ROCK = [0, 10, 32, 10, 32, 24, 0, 24], [4, 14, 12, 14, 12, 18, 4, 18]


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            write_image(root / name, content)
        elif isinstance(content, Image.Image):
            content.save(root / name)
        else:
            text = content if isinstance(content, str) else json.dumps(content)
            (root / name).write_text(text, encoding="utf-8")
    return root


def paletted(labels):
    image = Image.fromarray(labels)
    image.putpalette(PALETTE.tobytes())
    return image


def coco_file(name, rock=(ROCK,), heading=()):
    return {
        "images": [
            {"id": 7, "file_name": name, "width": 32, "height": 24},
            {"id": 8, "file_name": "unlabelled.jpg", "width": None, "height": None},
        ],
        "categories": [
            *heading,
            *({"id": at, "name": NAMES[at], "supercategory": "walks"} for at in (1, 2)),
        ],
        "annotations": [
            {"image_id": 7, "category_id": 2, "segmentation": rock, "bbox": [4, 14, 8, 4]},
            {"image_id": 7, "category_id": 1, "segmentation": [TRAIL]},
        ],
    }


def labelme_file(**rock):
    trail = {"label": NAMES[1], "points": np.reshape(TRAIL, (-1, 2)).tolist()}
    shapes = [{"label": "rock", **rock}, trail | {"shape_type": "polygon"}]
    return {"shapes": shapes, "imagePath": "..\\walk\\a.jpg", "imageHeight": 24, "imageWidth": 32}


def png_text(pixels):
    Image.fromarray(pixels).save(stream := io.BytesIO(), "PNG")
    return base64.b64encode(stream.getvalue()).decode()


RUNS = np.diff([0, *np.flatnonzero(np.diff((SCENE == 2).ravel("F"))) + 1, SCENE.size]).tolist()
PACKED_RUNS = coco.encode(np.asfortranarray(SCENE == 2))["counts"].decode()
LABELMAP = "# label:color_rgb:parts:actions\r\n" + "".join(
    f"{name}:{r},{g},{b}::\r\n" for name, (r, g, b) in zip(NAMES, PALETTE, strict=True)
)
EXPORTS = {
    "roboflow masks": {
        "valid/_classes.csv": "Pixel Value, Class\n0, background\n1, Forest trail\n2, rock",
        "valid/a_jpg.rf.1f.jpg": PHOTO,
        "valid/a_jpg.rf.1f_mask.png": SCENE,
    },
    "roboflow coco": {
        "valid/_annotations.coco.json": coco_file("a.jpg", heading=[{"id": 0, "name": "walks"}]),
        "valid/a.jpg": PHOTO,
    },
    "cvat masks": {
        "labelmap.txt": LABELMAP,
        "ImageSets/Segmentation/default.txt": "day 1/a\n",
        "JPEGImages/day 1/a.jpg": PHOTO,
        "SegmentationClass/day 1/a.png": PALETTE[SCENE],
        "SegmentationObject/day 1/a.png": PALETTE[SCENE],
    },
    "cvat coco": {
        "annotations/instances_default.json": coco_file(
            "a.jpg", {"counts": RUNS, "size": [24, 32]}
        ),
        "images/default/a.jpg": PHOTO,
    },
    "label studio coco": {
        "result.json": coco_file("../../media/upload/1/0a1b2c3d-a.jpg", rock=[]),
        "images/a.jpg": PHOTO,
    },
    "label studio masks": {
        "project.json": [{"id": 4, "data": {"image": "/data/upload/1/0a1b2c3d-a%20b.jpg"}}],
        "a b.jpg": PHOTO,
        "task-4-annotation-9-by-1-tag-rock-0.png": 255 * np.uint8(SCENE == 0),
        "task-4-annotation-10-by-1-tag-rock-0.png": 255 * np.uint8(SCENE == 2),
        "task-4-annotation-10-by-1-tag-Forest trail-0.png": 255 * np.uint8(SCENE > 0),
    },
    "labelme voc": {
        "class_names.txt": "_background_\nForest trail\nrock",
        "JPEGImages/a.jpg": PHOTO,
        "SegmentationClass/a.png": paletted(SCENE),
        "SegmentationClassVisualization/a.jpg": PHOTO,
    },
    "labelme coco": {
        "annotations.json": coco_file(
            "JPEGImages\\a.jpg", {"counts": PACKED_RUNS, "size": [24, 32]}
        ),
        "JPEGImages/a.jpg": PHOTO,
        "Visualization/a.jpg": PHOTO,
    },
    "labelme folders": {
        "a_json/label_names.txt": "_background_\nrock\nForest trail\n",
        "a_json/img.png": PHOTO,
        "a_json/label.png": paletted(np.uint8([0, 2, 1])[SCENE]),
        "a_json/label_viz.png": PHOTO,
    },
    "labelme shapes": {
        "a.json": labelme_file(shape_type="rectangle", points=[[12, 18], [4, 14]]),
        "a.jpg": PHOTO,
    },
    "labelme mask shapes": {
        "a.json": labelme_file(
            shape_type="mask", points=[[4, 14], [11, 17]], mask=png_text(np.ones((4, 8), np.uint8))
        ),
        "a.jpg": PHOTO,
    },
}


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_reads_as_it_is(tmp_path, export):
    frames = open_source(Source(root=write(tmp_path, EXPORTS[export]), split="val"))
    assert len(frames) == 1 and frames.classes.navigable == ["Forest trail"]
    assert sorted(frames.classes.names) == sorted(NAMES)
    assert (np.take(frames.classes.names, frames[0][1]) == np.take(NAMES, SCENE)).all()
    assert len(list(target_frames(Target(path="."), tmp_path))) == 1


def test_splits_are_kept_apart_and_one_is_scored(tmp_path, capsys):
    write(tmp_path, EXPORTS["roboflow coco"])
    shutil.copytree(tmp_path / "valid", tmp_path / "train")
    for split, folder in (("train", "train"), ("val", "valid"), ("valid", "valid")):
        ((image, _),) = open_source(Source(root=tmp_path, split=split)).pairs
        assert image == tmp_path / folder / "a.jpg"
    with pytest.raises(InputError, match=r"no split 'test'.*\['train', 'val'\]"):
        open_source(Source(root=tmp_path, split="test"))
    evaluate(tmp_path, as_json=True)
    assert json.loads(capsys.readouterr().out)["hazards"] == {"background": 1, "rock": 1}


@pytest.mark.parametrize("name", ["sentier", "tall grass", "non-traversable", "trail sign"])
def test_a_name_that_is_not_plainly_ground_needs_the_users_word(tmp_path, name):
    listing = {"class_names.txt": f"_background_\n{name}\nrock"}
    source = Source(root=write(tmp_path, EXPORTS["labelme voc"] | listing))
    with pytest.raises(InputError, match="navigable: "):
        open_source(source)
    for ignoring in ("ignored: [background]", "ignored_colour: [0, 0, 0]"):
        write(tmp_path, {"classes.yaml": f"navigable: [{name}]\n{ignoring}"})
        assert (open_source(source)[0][1] == np.uint8([IGNORED, 0, 1])[SCENE]).all()


@pytest.mark.parametrize(
    ("export", "change", "complaint"),
    [
        ("cvat coco", {"classes.yaml": "navigable: [trial]"}, r"names \['trial'\]"),
        ("cvat masks", {"SegmentationClass/b.png": SCENE}, "Export with the images"),
        ("cvat masks", {"labelmap.txt": LABELMAP + "log:0,0,0::"}, "two meanings"),
        ("label studio coco", {"result.json": coco_file("b.jpg")}, "'b.jpg', which is not in"),
        ("label studio coco", {"result.json": '{"images": ['}, "not valid JSON"),
        ("label studio coco", {"more/a.jpg": PHOTO}, "keep one"),
        ("label studio coco", {"result.json": coco_file("a.jpg", [[1, 2, 3]])}, "damaged 'rock'"),
        ("label studio coco", {"images/a.jpg": PHOTO[:20]}, "is 32×24, but"),
        ("label studio masks", {"project.json": []}, "JSON export"),
        ("roboflow masks", {"valid/a_jpg.rf.1f_mask.png": 255 * (SCENE & 1)}, "no pixel"),
    ],
)
def test_a_faulty_export_is_named(tmp_path, export, change, complaint):
    with pytest.raises(InputError, match=complaint):
        open_source(Source(root=write(tmp_path, EXPORTS[export] | change)))[0]


@given(st.lists(st.tuples(*[st.integers(-5, 40)] * 4), max_size=4))
def test_each_pixel_takes_the_smallest_region_over_it(boxes):
    drawn, covers = [], [np.ones(SCENE.shape, bool)]
    for index, (left, top, right, bottom) in enumerate(boxes, 1):
        outline = regions.box(left, top, right, bottom)
        drawn.append(
            regions.Region(index, lambda shape, one=outline: regions.polygons([one], shape))
        )
        rows, columns = np.indices(SCENE.shape) + 0.5
        covers.append(((columns > left) != (columns > right)) & ((rows > top) != (rows > bottom)))
    labels = regions.painted(drawn, SCENE.shape, "a", {"background": 0} | {n: n for n in range(5)})
    areas = np.sum(covers, axis=(1, 2))
    assert (areas[labels] == np.where(covers, areas[:, None, None], np.inf).min(axis=0)).all()
