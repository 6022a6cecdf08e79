import json
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.frame_check import FrameCheck
from afrda_segmentation.images import read_rgb, write_image
from afrda_segmentation.model_folder import SHIPPED_MODEL
from afrda_training.datasets.ycor import open_split


def picture(seed=0, size=(160, 120)):
    rng = np.random.default_rng(seed)
    coarse, fine = (rng.integers(0, 256, (rows, 4 * rows // 3, 3), np.uint8) for rows in (6, 60))
    return cv2.addWeighted(cv2.resize(coarse, size), 0.8, cv2.resize(fine, size), 0.2, 0)


@pytest.mark.xfail(strict=True, reason="at the threshold that hazards need, it falls short")
def test_the_shipped_model_meets_its_target_of_navigable_iou(segmenter):
    assert segmenter.manifest.scores["ycor/val"]["navigable_iou"] >= 87


def test_the_shipped_model_seldom_opens_what_blocks_and_matches_its_record(ycor, afrda, segmenter):
    scores = json.loads(afrda("evaluate", ycor, "--split", "val", "--json"))
    assert scores["false_navigable"] <= 5
    for name, recorded in segmenter.manifest.scores["ycor/val"].items():
        assert scores[name] == pytest.approx(recorded, abs=0.1)


def test_the_shipped_model_is_small():
    assert sum(path.stat().st_size for path in SHIPPED_MODEL.iterdir()) < 20e6


@given(st.integers(1, 900), st.integers(1, 700))
def test_results_have_the_inputs_size(segmenter, width, height):
    result = segmenter.segment(picture(size=(width, height))[::-1, :, ::-1])
    images = result.navigability, result.classes, result.confidence, result.cost, result.people
    assert {image.shape for image in images} == {(height, width)}
    assert result.navigability.dtype == np.uint8
    assert set(np.unique(result.navigability)) <= {0, 255}
    assert 0 < result.confidence.min() <= result.confidence.max() < 1.001


@pytest.mark.parametrize("frame", [None, picture()[..., 0], picture() / 255, picture()[:0]])
def test_what_is_not_an_rgb_frame_is_refused(segmenter, frame):
    with pytest.raises(InputError, match="a frame is"):
        segmenter.segment(frame)


def test_editing_the_manifest_changes_what_is_navigable(ycor, segmenter, tmp_path):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    manifest = segmenter.manifest.model_copy(update={"navigable": ["sky"]})
    (folder / "model.yaml").write_text(manifest.to_yaml())
    rgb, _ = open_split(ycor, "train")[0]
    assert segmenter.segment(rgb).navigability[400:].mean() > 128
    assert not Segmenter(folder).segment(rgb).navigability[400:].any()


@pytest.mark.parametrize(
    ("name", "damage", "complaint"),
    [
        ("model.onnx", lambda path: path.unlink(), "lacks model.onnx"),
        ("model.onnx", lambda path: path.write_bytes(b"oops"), "cannot be loaded"),
        ("self_check.npy", lambda path: np.save(path, np.load(path)[::-1]), "self-check"),
        ("self_check.npy", lambda path: path.write_bytes(b""), "damaged"),
    ],
)
def test_a_damaged_model_folder_is_refused(tmp_path, name, damage, complaint):
    damage(shutil.copytree(SHIPPED_MODEL, tmp_path / "model") / name)
    with pytest.raises(InputError, match=complaint):
        Segmenter(tmp_path / "model")


def test_segment_takes_a_folder_as_people_keep_it(afrda, segmenter, tmp_path):
    photos, rgb = tmp_path / "my photos", picture()
    write_image(photos / "forêt 1.PNG", rgb)
    write_image(photos / "deep" / "sixteen.png", rgb.astype(np.uint16) * 257)
    Image.fromarray(rgb).convert("RGBA").save(photos / "alpha.png")
    Image.fromarray(rgb).convert("L").save(photos / "grey.png")
    upright = Image.Exif()
    upright[0x0112] = 6
    Image.fromarray(np.rot90(rgb)).save(photos / "phone.jpg", exif=upright)
    (photos / "notes.txt").write_text("wet")
    (photos / "._phone.jpg").write_bytes(b"\0\5\26\7")

    out = photos / "results"
    afrda("segment", photos, "--out", out)
    for name in ("forêt 1", "deep/sixteen", "alpha"):
        mask = np.asarray(Image.open(out / f"{name}_mask.png"))
        assert np.array_equal(mask, segmenter.segment(rgb).navigability)
    for name in ("phone_mask", "phone_overlay", "grey_overlay"):
        assert read_rgb(out / f"{name}.png").shape == rgb.shape
    assert "--overwrite" in afrda("segment", photos, "--out", out, status=1)
    assert "5 image(s)" in afrda("segment", photos, "--out", out, "--overwrite")


def test_segment_names_a_broken_file_and_keeps_namesakes_apart(afrda, tmp_path):
    for name in ("a.png", "a.jpg", "cut.jpg"):
        write_image(tmp_path / "in" / name, picture())
    cut = tmp_path / "in" / "cut.jpg"
    cut.write_bytes(cut.read_bytes()[:2000])
    assert "cut.jpg" in afrda("segment", tmp_path / "in", "--out", tmp_path / "out", status=1)
    masks = sorted(path.name for path in (tmp_path / "out").glob("*_mask.png"))
    assert masks == ["a.jpg_mask.png", "a.png_mask.png"]


def test_a_scene_is_still_through_noise_but_not_through_motion():
    check, noise = FrameCheck(), np.random.default_rng(0).integers(0, 6, (120, 160, 3), np.uint8)
    assert check.still_for(picture(), 10.0) == 0
    assert check.still_for(cv2.add(picture(), noise), 12.0) == 2
    assert check.still_for(np.roll(picture(), 8, axis=0), 13.0) == 0


def test_a_busy_moment_at_start_up_does_not_refuse_a_fast_model(segmenter, monkeypatch):
    timings = iter([0.4, 0.5, 0.3, 0.4, 0.02])
    monkeypatch.setattr("timeit.timeit", lambda *_, **__: next(timings))
    segmenter.require_real_time()
    assert not list(timings)
