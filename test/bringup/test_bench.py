import json

import pytest

from afrda_bringup.commands.bench.pipeline import Load, run_pipeline
from afrda_bringup.commands.bench.stages import BASELINE, SEGMENT, STEP


def test_bench_reports_each_stage_and_their_ratios(afrda):
    report = json.loads(afrda("bench", "--frames", 3, "--backend", "onnxruntime", "--json"))
    medians = report["median_ms"]
    assert report["speed_ratio"] == pytest.approx(medians[BASELINE] / medians[SEGMENT])
    assert report["step_share"] == pytest.approx(medians[STEP] / medians[SEGMENT])
    assert set(report["p99_ms"]) == set(medians) > {"of which the network"}
    assert report["segmenter_megabytes"] > 0 and report["hardware"]["cpu"]


def test_the_pipeline_bench_follows_frames_through_both_nodes():
    run = run_pipeline(Load(rate=10, size=(640, 480), seconds=4), None, "onnxruntime")
    assert 0 < run["served_share"] <= 1
    assert 0 < run["median_ms"] <= run["p99_ms"]
    assert set(run["megabytes"]) == {"segmentation", "povnav"}
