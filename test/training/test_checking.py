"""The safety check, and what the launch makes of it."""

import shutil
from dataclasses import dataclass

import numpy as np
import pytest
import yaml

from afrda_bringup.launch_plan import plan_launch
from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.images import write_image
from afrda_segmentation.model_folder import MANIFEST_FILE, SHIPPED_MODEL, read_manifest
from afrda_training.checking.command import check
from afrda_training.checking.comparison import compare
from support.drives import frames


@dataclass
class Painting:
    """A model that paints its lower half with one answer, whatever lies there."""

    model: Segmenter
    answer: int

    @property
    def manifest(self):
        return self.model.manifest

    def segment(self, rgb):
        result = self.model.segment(rgb)
        result.navigability[len(rgb) // 2 :] = self.answer
        return result


@pytest.fixture(scope="module")
def views():
    return list(frames(80))[::10]


def checked(before, after, views):
    track = np.zeros(views[0].shape[:2], bool)
    track[150:, 150:230] = True
    return compare(before, "before", after, [(rgb, track) for rgb in views]).result()


def test_a_model_is_as_safe_as_itself(segmenter, views):
    result = checked(segmenter, segmenter, views)
    assert result.passed and result.missed < result.hazards / 2


def test_a_model_that_drives_over_things_fails(segmenter, views):
    result = checked(segmenter, Painting(segmenter, 255), views)
    assert not result.passed and "pasted hazards (all)" in result.faults[-1]


def test_a_model_that_refuses_the_track_fails(segmenter, views):
    assert "the robot crossed" in checked(segmenter, Painting(segmenter, 0), views).faults[-1]


def test_opening_new_ground_passes_only_if_what_lies_on_it_still_blocks(segmenter, views):
    refusing = Painting(segmenter, 0)
    assert checked(refusing, segmenter, views).passed
    assert not checked(refusing, Painting(segmenter, 255), views).passed


@dataclass
class Barked(Painting):
    """One that finds a sure tree in the upper left, and gives a patch of its bark this answer."""

    def segment(self, rgb):
        result = self.model.segment(rgb)
        result.classes[:120, :80] = self.manifest.class_names.index("high_vegetation")
        result.confidence[:120, :80], result.navigability[:120, :80] = 1, 0
        result.navigability[50:60, 30:40] = self.answer
        return result


def test_a_model_that_opens_a_patch_of_bark_fails(segmenter, views):
    faults = checked(Barked(segmenter, 0), Barked(segmenter, 255), views[:2]).faults
    assert "of the trees that before sees" in faults[-1]


@pytest.mark.parametrize("edit", [{"threshold": 0.3}, {"navigable": ["grass", "puddle"]}])
def test_editing_what_is_navigable_voids_the_check(segmenter, edit):
    manifest = segmenter.manifest
    assert manifest.with_navigable(manifest.navigable[::-1]).valid_check.passed
    assert manifest.model_copy(update=edit).valid_check is None


@pytest.fixture
def unchecked(tmp_path):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "my model")
    manifest = yaml.safe_load((folder / MANIFEST_FILE).read_text())
    del manifest["check"]
    (folder / MANIFEST_FILE).write_text(yaml.safe_dump(manifest))
    return folder


def launch(model, **arguments):
    return plan_launch({"model": str(model), **arguments}, model.parent)


def test_the_launch_drives_a_model_only_once_it_has_passed(unchecked, views, tmp_path):
    with pytest.raises(
        InputError, match=r"no safety check.* Run: afrda check '.*my model' --target"
    ):
        launch(unchecked)
    with pytest.raises(InputError, match="no safety check"):
        launch(unchecked, unchecked_model=str(SHIPPED_MODEL))
    assert launch(unchecked, unchecked_model=str(unchecked)) and launch(unchecked, dry_run="true")
    for index, rgb in enumerate(views):
        write_image(tmp_path / "drive" / f"{index}.png", rgb)
    check(unchecked, tmp_path / "drive")
    assert read_manifest(unchecked).check.passed and launch(unchecked)

    manifest = yaml.safe_load((unchecked / MANIFEST_FILE).read_text())
    manifest["navigable"] += ["obstacle", "puddle"]
    (unchecked / MANIFEST_FILE).write_text(yaml.safe_dump(manifest))
    with pytest.raises(InputError, match="fails the check"):
        check(unchecked, tmp_path / "drive")
    with pytest.raises(InputError, match=r"failed its safety check\. It misses"):
        launch(unchecked)
