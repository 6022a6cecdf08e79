"""Whole runs, as a user starts them."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path
from resource import RLIMIT_FSIZE, getrlimit, setrlimit

import numpy as np
import pytest
import torch
import yaml

from afrda_segmentation import InputError, Segmenter
from afrda_training import hardware
from afrda_training.checkpoint import Checkpoint
from afrda_training.commands import export, train
from afrda_training.export import manifest_of
from afrda_training.pipeline import Pipeline
from afrda_training.recipe import read_recipe
from afrda_training.report.pictures import read_curves
from afrda_training.report.verdict import Verdict
from afrda_training.run_folder import Conditions, claimed
from support.toy import RECIPE

NETWORK = "{encoder: resnet10t, pretrained: false, input_width: 64, input_height: 64"
ADAPTING = f"""\
teacher:
  network: {NETWORK}, head: daformer, head_width: 16}}
  steps: 40
  batch_size: 2
  lr: 2e-3
  warmup_steps: 2
  rare_class_temperature: 0.1
  feature_distance: {{classes: [obstacle]}}
  self_training: {{source_only_share: 0.6, confident: 0.5, mask_patch: 16}}
network: {NETWORK}}}
steps: 24
batch_size: 4
lr: 2e-3
warmup_steps: 2
checkpoint_every: 7
check: false
"""
AFRDA = [sys.executable, "-P", "-m", "afrda_bringup"]


@pytest.fixture(scope="module")
def adapting(workspace):
    (workspace / "adapting.yaml").write_text(ADAPTING)
    data = workspace / "toy data"
    return {"recipe": workspace / "adapting.yaml", "source": data, "target": data / "autumn"}


@pytest.fixture(scope="module")
def adapted(adapting, workspace):
    """A finished run, and every file that it opened."""
    run, opened = workspace / "adapted & <b>", []
    listening = [True]
    sys.addaudithook(lambda event, args: listening and event == "open" and opened.append(args[0]))
    train(**adapting, out=run)
    listening.clear()
    return run, {Path(path) for path in opened if isinstance(path, str | Path)}


def weights(run):
    return Checkpoint.load(run).network


def test_train_export_and_evaluate_learn_a_toy_task(workspace, afrda, colcon):
    run, model = workspace / "run", workspace / "model"
    arguments = (workspace / "toy.yaml", "--out", run, "--data-root", workspace)
    command = colcon.command("afrda_segmentation", "train", *arguments)
    assert "60/60" in subprocess.check_output(command, env=colcon.env, text=True)
    assert "is not empty" in afrda("train", *arguments, status=1)
    changed = afrda("train", *arguments, "--resume", "--set", "lr=0.1", status=1)
    assert "another recipe, which differs in lr" in changed

    export(run, model)
    with pytest.raises(InputError, match="already exists"):
        export(run, model)
    assert b"site-packages" not in (model / "model.onnx").read_bytes()

    printed = afrda("evaluate", workspace / "toy data", "--model", model, "--json", "--record")
    scores = json.loads(printed)
    assert scores["navigable_iou"] > 85
    recorded = Segmenter(model).manifest.scores["toy data/val"]
    assert recorded["navigable_iou"] == scores["navigable_iou"]


def test_a_run_ends_with_a_model_a_report_and_its_records(adapted, adapting):
    run, _ = adapted
    ground, obstacle = (
        np.full((64, 32, 3), rgb, np.uint8) for rgb in ((90, 170, 50), (180, 50, 50))
    )
    navigability = (
        Segmenter(run / "model").backend.segment(np.hstack([ground, obstacle])).navigability
    )
    assert navigability[:, :24].mean() > 200 and navigability[:, 40:].mean() < 50
    assert str(run.parent) not in (run / "model" / "model.yaml").read_text()

    page = (run / "report" / "index.html").read_text()
    assert "unvalidated" in page and "adapted &amp; &lt;b&gt;" in page
    assert all((run / "report" / name).stat().st_size for name in ("frames.jpg", "curves.png"))
    assert read_recipe(run / "recipe.yaml").target.path == adapting["target"]
    assert json.loads((run / "versions.json").read_text())["timm"]
    curves = read_curves(run / "teacher")
    assert len(curves["loss/source"]) == 40
    for name in ("loss/mixed", "loss/masked", "pseudo_labels/confident"):
        assert curves[name][0, 0] == 24 and curves[name][:, 1].max() > 0
    assert curves["loss/feature_distance"][:, 1].max() > 0


def test_target_labels_are_never_opened(adapted, adapting):
    _, opened = adapted
    assert adapting["source"] / "train" / "0" / "labels.png" in opened
    assert {path.name for path in opened if adapting["target"] in path.parents} == {"rgb.jpg"}


@pytest.mark.usefixtures("unexported")
def test_a_run_killed_in_each_stage_ends_with_the_same_weights_and_losses(
    adapted, adapting, tmp_path
):
    run, whole = tmp_path / "killed", adapted[0]
    first = [adapting["recipe"], "--source", adapting["source"], "--target", adapting["target"]]
    for arguments, line in ((first, "step 28/40"), (["--resume"], "step 7/24")):
        command = [*AFRDA, "train", *arguments, "--out", run]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert any(printed.startswith(line) for printed in process.stdout)
            time.sleep(0.1)
            process.kill()
    assert not (run / "model").exists()
    train(out=run, resume=True)
    for stage in ("teacher", "."):
        torch.testing.assert_close(weights(run / stage), weights(whole / stage), atol=0, rtol=0)
        np.testing.assert_equal(read_curves(run / stage), read_curves(whole / stage))


def test_a_collapsed_model_is_not_handed_over(adapted, adapting, tmp_path):
    """A threshold that everything reaches stands in for a network that has collapsed."""
    options = {**adapting, "teacher": adapted[0], "labelled": adapting["source"]}
    with pytest.raises(InputError, match="obstacle has collapsed into navigable ground"):
        train(**options, out=tmp_path, changes=["threshold=1.0e-9", "steps=4"])
    assert not (tmp_path / "model").exists() and not (tmp_path / "teacher").exists()
    scores = json.loads((tmp_path / "report" / "report.json").read_text())["scores"]
    rates = {name: one["false_navigable_by_class"]["obstacle"] for name, one in scores.items()}
    assert rates["before"] < 50 < rates["after"]
    with pytest.raises(InputError, match="--despite-collapse"):
        export(tmp_path, tmp_path / "model")
    with pytest.raises(InputError, match="no teacher of its own"):
        train(**adapting, teacher=tmp_path, out=tmp_path / "next")


def test_a_model_that_fails_the_safety_check_is_not_handed_over(adapted, adapting, tmp_path):
    changes = ["threshold=1.0e-9", "steps=4", "check=true"]
    with pytest.raises(InputError, match=r"It misses \d+ of \d+ pasted hazards"):
        train(**adapting, teacher=adapted[0], out=tmp_path, changes=changes)
    assert not (tmp_path / "model").exists()
    export(tmp_path, tmp_path / "model", despite_collapse=True)
    assert not Segmenter(tmp_path / "model").manifest.check.passed


@pytest.mark.usefixtures("unexported")
def test_a_teacher_that_adapts_from_its_first_step_is_said_to_be_unchecked(
    adapted, adapting, tmp_path
):
    assert "unchecked" not in Verdict.of_run(adapted[0]).validation
    changes = ["teacher.self_training.source_only_share=0", "teacher.steps=2", "steps=2"]
    with suppress(InputError):  # so brief a run may well collapse
        train(**adapting, out=tmp_path / "run", changes=changes)
    assert "collapse is unchecked" in Verdict.of_run(tmp_path / "run").validation


@pytest.mark.usefixtures("unexported")
@pytest.mark.parametrize("part", [".", "model"])
def test_a_run_starts_from_an_earlier_ones_weights(adapted, workspace, tmp_path, part):
    earlier, _ = adapted
    toy = {"recipe": workspace / "toy.yaml", "data_root": workspace}
    changes = [
        f"start_from={json.dumps(str(earlier / part))}",
        "steps=1",
        "lr=1e-9",
        "pasting.label=obstacle",
    ]
    with pytest.raises(InputError, match="another network"):
        train(**toy, out=tmp_path / "run", changes=[*changes, "network.afr=false"])
    train(**toy, out=tmp_path / "run", changes=changes)
    before, after = (Checkpoint.load(run).build_network() for run in (earlier, tmp_path / "run"))
    torch.testing.assert_close([*after.parameters()], [*before.parameters()])


def test_two_processes_share_their_gradients(adapted, adapting, tmp_path):
    launcher = [sys.executable, "-P", "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    launcher += ["--master-addr", "127.0.0.1", "--master-port", str(20000 + os.getpid() % 10000)]
    command = [*launcher, "-m", "afrda_bringup", "train", adapting["recipe"], "--out", tmp_path]
    command += ["--source", adapting["source"], "--target", adapting["target"]]
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=600)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Model:") == 1
    alone, together = (
        read_curves(run / "teacher")["loss/source"] for run in (adapted[0], tmp_path)
    )
    # The first process draws the same batches either way, so only the other's can change its loss.
    assert together[0, 1] == pytest.approx(alone[0, 1], rel=1e-4)
    assert np.abs(together - alone)[:10].max() > 0.02


@pytest.mark.usefixtures("unexported")
def test_rugd_to_forest_runs_on_rugd_as_downloaded(samples, workspace, tmp_path):
    small = [
        "steps=4",
        "network.pretrained=false",
        "network.input_width=64",
        "network.input_height=64",
    ]
    changes = [*small, *(f"teacher.{change}" for change in small), "threshold=0.99"]
    changes += ["check=false"]
    changes += ["teacher.network.encoder=dinov2-small", "teacher.network.head_width=16"]
    target = workspace / "toy data" / "autumn"
    train(Path("rugd_to_forest"), samples / "rugd", target=target, out=tmp_path, changes=changes)
    manifest = manifest_of(Checkpoint.load(tmp_path))
    assert len(manifest.classes) == 24
    assert {"log", "water", "rockbed"}.isdisjoint(manifest.navigable)


@pytest.mark.usefixtures("unexported")
def test_a_checkpoint_of_format_1_opens_and_resumes(adapted, workspace, tmp_path):
    recent = Checkpoint.load(adapted[0])
    recipe = yaml.safe_load(RECIPE) | {"format_version": 1, "steps": 26}
    recipe |= {"strays": {"label": "obstacle"}, "logs": None, "speck_threshold": 0.05}
    recipe["sources"][0]["format"] = "ycor"
    stored = {
        "recipe": recipe,
        "step": 24,
        "network": recent.network,
        "optimiser": recent.optimiser,
    }
    torch.save({**stored, "format_version": 1}, tmp_path / "checkpoint.pt")
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    assert Checkpoint.load(tmp_path).classes == recent.classes
    train(
        workspace / "toy.yaml",
        out=tmp_path,
        data_root=workspace,
        resume=True,
        changes=["steps=26", "pasting={}"],
    )
    assert read_curves(tmp_path)["loss/source"][:, 0].tolist() == [24, 25]
    assert Checkpoint.load(tmp_path).step == 26


def test_a_corrupt_target_frame_is_named_and_leaves_the_folder_free(adapting, tmp_path):
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames" / "torn.JPG").write_bytes(b"\xff\xd8\xff")
    with pytest.raises(InputError, match=r"torn\.JPG is damaged"):
        train(**adapting | {"target": tmp_path / "frames"}, out=tmp_path / "run")
    assert not any((tmp_path / "run").iterdir())


@pytest.mark.usefixtures("unexported")
@pytest.mark.parametrize("limit", [0.1, 1000])
def test_a_full_disk_is_named_and_the_run_goes_on_afterwards(workspace, tmp_path, limit):
    """A limit on a file's kilobytes stops the curves, or else the checkpoint."""
    recipe, unlimited = read_recipe(workspace / "toy.yaml", {"steps": 2}), getrlimit(RLIMIT_FSIZE)
    conditions = Conditions(data_root=workspace, processes=1, source_frames=[8])
    with claimed(tmp_path, recipe, conditions, resume=False):
        pipeline = Pipeline(recipe, tmp_path, workspace)
    with pytest.raises(InputError, match=r"no room for .* --resume"):
        try:
            setrlimit(RLIMIT_FSIZE, (int(1000 * limit), unlimited[1]))
            with redirect_stdout(io.StringIO()):
                pipeline.complete(resume=True)
        finally:
            setrlimit(RLIMIT_FSIZE, unlimited)
    train(out=tmp_path, resume=True)
    assert read_curves(tmp_path)["loss/source"][:, 0].tolist() == [0, 1]


def test_importing_the_trainer_switches_off_the_hubs_kernels():
    code = "import os, afrda_training; assert os.environ['USE_HUB_KERNELS'] == 'NO'"
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"USE_HUB_KERNELS": "YES"}, check=True
    )


def test_two_commands_cannot_train_in_one_folder(workspace, tmp_path):
    recipe = read_recipe(workspace / "toy.yaml")
    conditions = Conditions(data_root=workspace, processes=1, source_frames=[8])
    with (
        claimed(tmp_path, recipe, conditions, resume=False),
        pytest.raises(InputError, match="another process"),
    ):
        claimed(tmp_path, recipe, conditions, resume=True).__enter__()


def test_a_run_resumes_only_as_it_was_started(workspace, tmp_path):
    with pytest.raises(InputError, match="nothing to resume"):
        train(workspace / "toy.yaml", out=tmp_path, resume=True)
    conditions = Conditions(data_root=workspace, processes=2, source_frames=[8])
    with claimed(tmp_path, read_recipe(workspace / "toy.yaml"), conditions, resume=False):
        pass
    with pytest.raises(InputError, match="started with processes 2"):
        train(out=tmp_path, resume=True)


def test_frames_that_train_cannot_validate(adapting, tmp_path):
    with pytest.raises(InputError, match="is in the source"):
        train(**adapting, labelled=adapting["source"], labelled_split="train", out=tmp_path)


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine's GPU is in use")
def test_an_unused_gpu_is_pointed_out(tmp_path):
    assert not hardware.unused_gpu_warning(tmp_path)
    (tmp_path / "0000:01:00.0").mkdir()
    assert "runs on the CPU" in hardware.unused_gpu_warning(tmp_path)
