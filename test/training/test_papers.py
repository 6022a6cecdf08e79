"""The papers' datasets and recipes."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from cityscapesscripts.evaluation import evalPixelLevelSemanticLabeling as official
from cityscapesscripts.helpers.labels import labels as official_labels
from transformers import SegformerConfig, SegformerForImageClassification

from afrda_segmentation import InputError, Segmentation
from afrda_segmentation.images import write_image
from afrda_segmentation.model_folder import Manifest
from afrda_training.checkpoint import Checkpoint
from afrda_training.datasets import cityscapes
from afrda_training.datasets.labelled import IGNORED
from afrda_training.datasets.loader import TargetViews
from afrda_training.datasets.sources import open_source
from afrda_training.datasets.transforms import view_transform, viewed
from afrda_training.networks.afr import FeatureRefinement
from afrda_training.networks.afrda import Afrda
from afrda_training.networks.encoders import build_encoder
from afrda_training.networks.windows import Windows
from afrda_training.pipeline import Pipeline
from afrda_training.predictor import Predictor
from afrda_training.recipe import AfrParts, Source, read_recipe
from afrda_training.scoring.command import evaluate
from afrda_training.scoring.evaluation import Scores
from support import native

FOLDERS = {
    "cityscapes": native.cityscapes,
    "gta": native.gta,
    "synthia": native.synthia,
    "VOC2010": native.pascal,
    "cocostuff-10k": native.coco,
}
TOY = {
    "network.encoder": "resnet10t",
    "network.pretrained": False,
    "network.head_width": 16,
    "network.attention_width": 8,
    "network.input_width": 64,
    "network.input_height": 64,
    "network.frame": (96, 64),
    "crops.source_size": (128, 96),
    "steps": 2,
    "batch_size": 2,
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("papers")
    for name, write in FOLDERS.items():
        write(root / "data" / name)
    return root


@pytest.mark.parametrize("folder", FOLDERS)
def test_each_layout_is_recognised_and_read(root, folder):
    frames = open_source(Source(root=root / "data" / folder))
    names, (rgb, labels) = frames.classes.names, frames[0]
    assert (len(frames), labels.shape) == (3, rgb.shape[:2])
    assert len(names) == {"VOC2010": 60, "cocostuff-10k": 171}.get(folder, 19)
    assert (names[labels[50, 10]], names[labels[50, 100]]) == ("road", "person")
    assert labels[0, 0] == (names.index("background") if folder == "VOC2010" else IGNORED)


@pytest.mark.parametrize(
    ("folder", "split", "shown"), [("gta5", "train", "road"), ("cocostuff", "val", "skis")]
)
def test_real_files_read(samples, folder, split, shown):
    frames = open_source(Source(root=samples / folder, split=split))
    assert frames.classes.names.index(shown) in frames[len(frames) - 1][1]


def test_scores_agree_with_cityscapes_own_script(tmp_path, monkeypatch):
    rng, classes = np.random.default_rng(0), cityscapes.CLASSES
    label_ids = np.array([one.id for one in official_labels if 0 <= one.trainId < 19], np.uint8)
    manifest = Manifest(input_width=1, input_height=1, threshold=0.5, **dict(classes))
    scores, files = Scores(classes, manifest), {"predicted": [], "truth": []}
    for index in range(3):
        truth = rng.integers(0, 31, (40, 60), np.uint8)  # no train, motorcycle or bicycle
        files["truth"].append(tmp_path / f"{index}_labelIds.png")
        write_image(files["truth"][-1], truth)
        labels = cityscapes.read_labels(files["truth"][-1])
        guesses = rng.integers(0, 18, truth.shape, np.uint8)  # never a bicycle
        predicted = np.where((rng.random(truth.shape) < 0.6) & (labels != IGNORED), labels, guesses)
        files["predicted"].append(tmp_path / f"{index}.png")
        write_image(files["predicted"][-1], label_ids[predicted])
        scores.add(Segmentation(*[predicted] * 5), labels)
    changes = {"evalInstLevelScore": False, "quiet": True, "exportFile": str(tmp_path / "out.json")}
    for name, value in changes.items():
        monkeypatch.setattr(official.args, name, value)
    theirs = official.evaluateImgLists(*([*map(str, one)] for one in files.values()), official.args)
    expected = {name: 100 * theirs["classScores"][name.replace("_", " ")] for name in classes.names}
    assert scores.class_iou() == pytest.approx(expected, nan_ok=True)
    assert scores.summary()["miou"] == pytest.approx(100 * theirs["averageScoreClasses"])


def trained(recipe, changes, root, run):
    """The folder and the split that the recipe is scored on."""
    published = read_recipe(Path(recipe))
    border = {"self_training.ignored_border": (2, 8, 0, 0)} if published.self_training else {}
    settings = read_recipe(Path(recipe), TOY | changes | border | {"labelled_target": None})
    verdict = Pipeline(settings, run, root).complete(resume=False)
    assert ("collapse is unchecked" in verdict.validation) == bool(published.self_training)
    return root / published.labelled_target.root, published.labelled_target.split


@pytest.mark.parametrize(
    ("recipe", "changes"),
    [("gta-mic-afr", {"network.encoder": "mit-b0"}), ("cityscapes-gdaar-r50", {})],
)
def test_each_papers_network_trains_exports_and_scores(root, tmp_path, capsys, recipe, changes):
    data, split = trained(recipe, changes, root, tmp_path)
    capsys.readouterr()
    evaluate(data, split, tmp_path / "model", as_json=True)
    assert {"road", "person"} <= json.loads(capsys.readouterr().out)["class_iou"].keys()


@pytest.mark.usefixtures("unexported")
@pytest.mark.parametrize(
    ("recipe", "changes", "scored"),
    [
        ("synthia-daformer-afr", {}, 16),
        ("gta-hrda-afr", {"network.head": "gdaar"}, 19),
        ("pascal-gdaar-r50", {"network.frame": None}, 60),
        ("coco-gdaar-r50", {"network.frame": None}, 171),
    ],
)
def test_the_other_recipes_train_and_score_their_classes(root, tmp_path, recipe, changes, scored):
    data, split = trained(recipe, changes, root, tmp_path)
    model = Predictor(Checkpoint.load(tmp_path), torch.device("cpu"))
    assert len(Scores.of(model, open_source(Source(root=data, split=split))).class_iou()) == scored


def test_the_forest_recipe_trains_and_its_model_folder_teaches(samples, root, tmp_path, request):
    data = {"sources": [{"root": samples / "rugd"}], "target.path": root / "data/gta/images"}
    settings = read_recipe(Path("rugd-daformer"), TOY | data)
    Pipeline(settings, tmp_path / "large", root).complete(resume=False)
    request.getfixturevalue("unexported")
    small = {key: TOY[key] for key in TOY if "crops" not in key and "frame" not in key}
    teacher = {"teacher_run": tmp_path / "large/model", "network.afr": False}
    Pipeline(read_recipe(Path("cpu"), small | data | teacher), tmp_path / "small", root).complete(
        False
    )
    assert len(list((tmp_path / "small/teacher_labels").iterdir())) == 3
    assert (tmp_path / "small/report/frames.jpg").exists()
    other = data | teacher | {"sources": [{"root": root / "data/gta"}]}
    with pytest.raises(InputError, match="other classes"):
        Pipeline(read_recipe(Path("cpu"), other), tmp_path / "refused", root)


@pytest.mark.parametrize("part", AfrParts.model_fields)
def test_each_row_of_table_4_changes_the_refinement(part):
    def refined(recipe):
        torch.manual_seed(0)
        afr = FeatureRefinement([4] * 4, 3, recipe.network.afr_parts)
        pyramid = [torch.randn(1, 4, side, side) for side in (16, 8, 4, 2)]
        levels, refinement = afr(pyramid, torch.randn(1, 3, 8, 8))
        (sum(level.sum() for level in levels) + refinement.probe.sum()).backward()
        assert all(one.grad is not None for one in afr.parameters() if one.requires_grad)
        return levels[0]

    ablated = read_recipe(Path("gta-mic-afr"), {f"network.afr_parts.{part}": False})
    assert not torch.allclose(refined(ablated), refined(read_recipe(Path("gta-mic-afr"))))


@pytest.mark.parametrize("recipe", ["gta-daformer", "gta-daformer-afr", "coco-gdaar-r50"])
def test_one_scale_leaves_no_parameter_without_a_gradient(recipe):
    network = Afrda(read_recipe(Path(recipe), TOY).network, 3)
    logits = network(255 * torch.rand(2, 3, 64, 64))
    probe = logits.refinement.probe.sum() if logits.refinement else 0
    (logits.fused.sum() + logits.detail.sum() + probe).backward()
    assert all(one.grad is not None for one in network.parameters() if one.requires_grad)


def test_windows_cover_the_frame_as_the_authors_do_and_average_back():
    windows, maps = Windows((338, 600), (336, 336)), torch.randn(2, 3, 338, 600)
    assert windows.corners == [(y, x) for y in (0, 2) for x in (0, 168, 264)]
    torch.testing.assert_close(windows.average(windows.cut(maps)), maps)


def test_crops_keep_the_papers_scale_and_the_bonnet_weighs_nothing(tmp_path):
    stage, rows = read_recipe(Path("gta-mic")), np.indices((1052, 1914), np.int32)[0]
    transform = view_transform(rows.shape, stage, stage.crops.source_size)
    _, seen = viewed(transform, np.zeros((1052, 1914, 3), np.uint8), rows)
    assert seen.shape == (1024, 1024)
    assert np.ptp(seen) + 1 == pytest.approx(1024 * 1914 / 2560, abs=1.5)
    write_image(tmp_path / "frame.png", native.frame("1"))
    _, _, weights = TargetViews([tmp_path / "frame.png"], stage)[0]
    assert weights[:, 512].sum() == 1024 - 30 - 240


def test_mit_weights_load_from_a_folder(tmp_path):
    stored = SegformerForImageClassification(SegformerConfig())
    stored.save_pretrained(tmp_path / "mit-b0")
    encoder, channels = build_encoder("mit-b0", True, tmp_path)
    assert channels == [32, 64, 160, 256]
    torch.testing.assert_close(encoder.stages.state_dict(), stored.segformer.stages.state_dict())
    with pytest.raises(InputError, match="hf download nvidia/mit-b5"):
        build_encoder("mit-b5", True, tmp_path)
