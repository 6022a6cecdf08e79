import json

import pytest

from afrda_bringup.commands.bench.drivers import Load
from afrda_bringup.commands.bench.pipeline import run_pipeline
from afrda_bringup.commands.bench.stages import BASELINE, SEGMENT, STEP
from afrda_bringup.commands.bench.tables import print_report


def test_bench_reports_each_stage_and_command_and_their_ratios(afrda, capsys):
    options = "--frames", 3, "--commands", 4, "--backend", "onnxruntime", "--json"
    report = json.loads(afrda("bench", *options))
    medians = report["median_ms"]
    assert report["speed_ratio"] == pytest.approx(medians[BASELINE] / medians[SEGMENT])
    assert report["step_share"] == pytest.approx(medians[STEP] / medians[SEGMENT])
    assert set(report["p99_ms"]) == set(medians) > {"of which the network"}
    assert report["segmenter_megabytes"] > 0 and report["hardware"]["cpu"]
    replay = report["commands"]["replay, JPEG files"]
    assert replay["frames_a_pass"] * replay["seconds"] == pytest.approx(4e-3 * medians[BASELINE])
    print_report(report)
    assert f"{replay['cpu_seconds']:.2f}" in capsys.readouterr().out


def test_the_pipeline_bench_follows_frames_through_both_nodes():
    load = Load(3, rate=10, reliable=False, depth=True, fast_clock=True)
    run = run_pipeline(load, None, "onnxruntime")
    assert 0 < run["served_share"] <= 1
    assert 0 < run["median_ms"] <= run["p99_ms"]
    assert set(run["megabytes"]) == set(run["idle_cores"]) == {"segmentation", "povnav"}
    assert min(run["busy_cores"].values()) > 0
