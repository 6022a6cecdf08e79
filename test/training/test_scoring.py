import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from afrda_segmentation import InputError, Segmentation, Segmenter
from afrda_segmentation.images import read_rgb, write_image
from afrda_segmentation.model_folder import SHIPPED_MODEL, Manifest, read_manifest
from afrda_training.datasets import ycor as ycor_layout
from afrda_training.datasets.labelled import IGNORED, ClassSet
from afrda_training.scoring import hazard_layout, lying_people, worst
from afrda_training.scoring.command import evaluate
from afrda_training.scoring.degraded import Degraded, read_amounts
from afrda_training.scoring.evaluation import Scores
from afrda_training.scoring.mistakes import Mistakes
from povnav_planner import Camera

SEEDS = st.integers(0, 2**32 - 1)
NAMES = ["ground", "rock", "bush", "sky"]


def result_of(navigable, classes=None, doubt=""):
    mask = navigable.astype(np.uint8) * 255
    return Segmentation(mask, classes, None, None, None, doubt)


def counter():
    return Mistakes(NAMES, np.array([True, False, False, False]))


class Frames(list):
    classes = ClassSet.named(NAMES, ["ground"])


@given(SEEDS)
def test_hazards_are_counted_as_a_plain_reading_of_their_definition_does(seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(np.uint8([0, 0, 0, 1, 2, 3, IGNORED]), (20, 30)).repeat(3, axis=0)
    navigable = rng.random(labels.shape) < 0.5
    hazards, missed = {"rock": 0, "bush": 0}, {"rock": 0, "bush": 0}
    for kind in hazards:
        regions, count = ndimage.label(labels == NAMES.index(kind), np.ones((3, 3)))
        for rows, columns in (np.nonzero(regions == one + 1) for one in range(count)):
            if len(rows) >= 0.002 * labels.size:
                low = rows >= min(rows.max(), rows.min() + 0.75 * (np.ptp(rows) + 1))
                hazards[kind] += 1
                missed[kind] += navigable[rows[low], columns[low]].mean() > 0.5
    mistakes = counter()
    mistakes.add(result_of(navigable), labels)
    assert (mistakes.hazards, mistakes.missed) == (hazards, missed)


@pytest.mark.parametrize(
    ("unlabelled", "blocked", "lanes", "stops"),
    [(0, 150, 1, 0), (0, 151, 1, 1), (29, 151, 1, 1), (30, 151, 0, 0)],
)
def test_a_false_stop_needs_a_clear_lane_that_is_blocked(unlabelled, blocked, lanes, stops):
    labels, navigable = np.full((100, 300), 2, np.uint8), np.zeros((100, 300), bool)
    order = np.arange(3000).reshape(30, 100)
    labels[60:90, 100:200] = np.where(order < unlabelled, IGNORED, 0)
    navigable[60:90, 100:200] = order >= blocked
    mistakes = counter()
    mistakes.add(result_of(navigable), labels)
    assert (mistakes.clear_lanes, mistakes.false_stops) == (lanes, stops)


@given(st.permutations([*NAMES, "person", "water"]))
def test_classes_are_scored_by_name_whatever_else_the_model_knows(names):
    classes = ClassSet.named(names, ["ground"])
    model = Manifest(input_width=1, input_height=1, threshold=0.5, **dict(classes))
    said = ["ground", "ground", "ground", "water", "rock", "ground", "person"]
    predicted = np.uint8([[names.index(name) for name in said]])
    scores = Scores(Frames.classes, model)
    labels = np.uint8([[0, 0, 0, 0, 1, 1, IGNORED]])
    scores.add(result_of(predicted == names.index("ground"), predicted), labels)
    assert scores.summary() == {"miou": 55, "navigable_iou": 60, "false_navigable": 50}
    assert scores.ground_kept() == 75


@pytest.fixture
def hazards(tmp_path):
    ids = np.ones((60, 80), np.uint8)
    ids[:10, :10], ids[:10, 20:30], ids[:10, 40:50], ids[:10, 60:] = 2, 2, 7, 0
    for name in ("a", "b"):
        write_image(tmp_path / f"mine/images/{name}.jpg", np.zeros((60, 80, 3), np.uint8))
        write_image(tmp_path / f"mine/labels/{name}.png", ids)
    return tmp_path / "mine"


def test_evaluate_counts_records_and_draws_the_hazards_layout(
    hazards, tmp_path, capsys, monkeypatch
):
    blind = result_of(np.zeros((60, 80), bool), doubt="it is dark")
    monkeypatch.setattr(Segmenter, "segment", lambda *_: blind)
    model, drawn = shutil.copytree(SHIPPED_MODEL, tmp_path / "model"), tmp_path / "worst"
    before = read_manifest(model).scores
    evaluate(hazards, model=model, as_json=True, record=True, worst=drawn, degrade=["blur=3"])
    printed = json.loads(capsys.readouterr().out)
    assert printed["hazards"] == {"person": 4, "rock_or_log": 2}
    assert printed["hazards_missed"] == {"person": 0, "rock_or_log": 0}
    assert (printed["doubted"], printed["false_stops"], printed["ground_kept"]) == (2, 2, 0)
    assert printed["model"] == str(model)
    recorded = read_manifest(model).scores
    assert recorded["mine blur=3"].items() <= printed.items()
    assert recorded["mine blur=3 hazards"] == printed["hazards"]
    assert before.items() < recorded.items()
    assert sorted(path.name for path in drawn.iterdir()) == ["stop-01.jpg", "stop-02.jpg"]
    with pytest.raises(InputError, match="already exists"):
        evaluate(hazards, worst=drawn)
    evaluate(hazards, model=model)
    assert "0 of 4" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda root: (root / "classes.tsv").touch(), "classes of its own"),
        (lambda root: (root / "labels/b.png").unlink(), r"b\.jpg has no labels"),
        (lambda root: (root / "images/b.jpg").unlink(), r"b\.png has no image"),
        (lambda root: Image.new("L", (80, 60), 255).save(root / "labels/b.png"), "value 255"),
        (lambda root: Image.new("RGB", (80, 60)).save(root / "labels/b.png"), "mode is RGB"),
    ],
)
def test_another_dataset_is_not_taken_for_the_hazards_layout(hazards, change, message):
    change(hazards)
    with pytest.raises(InputError, match=message):
        list(hazard_layout.open_frames(hazards))


def test_the_hazards_layout_has_no_splits(hazards):
    with pytest.raises(InputError, match="no splits"):
        evaluate(hazards, "test")


def test_the_worst_misses_are_kept_in_order_and_outlined(tmp_path, monkeypatch):
    monkeypatch.setattr(worst, "SHOWN", 2)
    pictures, grey = worst.WorstFrames(), np.full((600, worst.WIDTH, 3), 128, np.uint8)
    for width in (200, 100, 400, 0, 300):
        labels, result = np.zeros(grey.shape[:2], np.uint8), result_of(grey[..., 0] > 0)
        labels[100:200, 100 : 100 + width] = 1
        pictures.offer("frame", grey, result, counter().add(result, labels))
    assert pictures.write(tmp_path / "worst") == 2
    for name, right in (("missed-01.jpg", 500), ("missed-02.jpg", 400)):
        row = read_rgb(tmp_path / "worst" / name)[150].astype(int)
        outline = np.flatnonzero(row[:, 0] > row[:, 1] + 80)
        assert (outline.min(), outline.max()) == pytest.approx((100, right), abs=3)


@pytest.mark.parametrize(
    "settings", [["rain=1"], ["fog"], ["fog=2"], ["blur=-1"], ["brightness=nan"], ["fog=0"] * 2]
)
def test_a_degradation_that_makes_no_sense_is_refused(settings):
    with pytest.raises(InputError, match="--degrade"):
        read_amounts(settings)


def test_degraded_frames_follow_their_seed_and_blur_scales_with_the_frame():
    rgb = np.zeros((8, 1280, 3), np.uint8)
    rgb[:, 640:] = 200
    frames = Frames([(rgb, None)])
    first, again, other = (Degraded(frames, {"brightness": 0.5}, seed)[0][0] for seed in (0, 0, 1))
    assert (first == again).all() and (first != other).any()
    assert first[:, 640:].mean() == pytest.approx(100, abs=1)
    edge = Degraded(frames, {"blur": 15}, 0)[0][0][4, :, 0]
    assert np.count_nonzero(edge % 200) == pytest.approx(30, abs=1)
    assert Degraded(frames, {"fog": 0.5}, 0)[0][0][0, 0].min() > 50


@pytest.fixture(scope="module")
def cutouts(tmp_path_factory):
    folder, upright = tmp_path_factory.mktemp("cutouts"), np.zeros((220, 70, 4), np.uint8)
    upright[10:210, 10:60] = 255, 0, 0, 255
    Image.fromarray(upright).save(folder / "person-1.png")
    Image.new("RGBA", (9, 9)).save(folder / "bicycle.png")
    return folder


@given(SEEDS, st.integers(0, lying_people.PLACEMENTS - 1))
def test_a_person_lies_on_ground_at_a_size_that_fits_the_distance(cutouts, seed, index):
    labels = np.zeros((272, 512), np.uint8)
    labels[:130] = 2
    green = np.where(labels[..., None], np.uint8(0), np.uint8([0, 200, 0]))
    frames = Frames([(0 * green, np.full_like(labels, 2)), (green, labels)])
    people = lying_people.LyingPeople(frames, cutouts, seed)
    assert len(people) == lying_people.PLACEMENTS
    rgb, seen = people[index]
    assert ((seen == lying_people.PERSON) == (rgb[..., 0] > 127)).all()
    rows, columns = np.nonzero(seen == lying_people.PERSON)
    assert np.ptp(rows) == pytest.approx(np.ptp(columns) / 4, abs=2)
    assert (rgb[rows.max() + 1, columns, 1] == 200).all()
    focal = 320 / np.tan(np.radians(35))
    camera = Camera(640, 480, focal, focal, 319.5, 239.5, x=0, y=0, z=0.7, pitch=0.35)
    heads, feet = (
        camera.project([(ahead, left) for ahead in np.linspace(2, 4, 200)])
        for left in (0.85, -0.85)
    )
    nearest = np.abs(heads[:, 1] - rows.max()).argmin()
    assert rows.max() == pytest.approx(heads[nearest, 1], abs=1.5)
    assert np.ptp(columns) == pytest.approx(feet[nearest, 0] - heads[nearest, 0], abs=5)


def test_lying_people_need_cut_outs_and_ground(cutouts, tmp_path):
    bushes = Frames([(np.zeros((48, 64, 3), np.uint8), np.full((48, 64), 2, np.uint8))])
    with pytest.raises(InputError, match="no frame has labelled ground"):
        lying_people.LyingPeople(bushes, cutouts, 0)[0]
    with pytest.raises(InputError, match="holds no image"):
        lying_people.LyingPeople(bushes, tmp_path, 0)
    Image.new("RGB", (9, 20)).save(tmp_path / "photograph.jpg")
    with pytest.raises(InputError, match="is not a cut-out"):
        lying_people.LyingPeople(bushes, tmp_path, 0)[0]


def test_ycor_has_its_known_number_of_clear_lanes(ycor):
    frames = ycor_layout.open_split(ycor, "val")
    names = frames.classes.names
    mistakes = Mistakes(names, np.isin(names, frames.classes.navigable))
    for labels in (frames.read_labels(path) for _, path in frames.pairs):
        mistakes.add(result_of(np.isin(labels, frames.classes.navigable_ids)), labels)
    assert (mistakes.clear_lanes, mistakes.false_stops) == (160, 0)
    assert not any(mistakes.missed.values())
