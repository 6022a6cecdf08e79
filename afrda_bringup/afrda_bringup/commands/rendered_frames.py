"""Gazebo frames as a dataset in YCOR's layout and classes, and with people as one more."""

import tempfile
from pathlib import Path

import numpy as np

from afrda_simulation.forest import Forest
from afrda_simulation.gazebo.server import isolate_simulation
from afrda_simulation.gazebo.survey import labelled_views
from afrda_simulation.scenery.assets import Label
from afrda_training.datasets import rendered, ycor

CLASS_OF_LABEL = {
    Label.SKY: "sky",
    Label.FLOOR: "grass",
    Label.TRAIL: "smooth_trail",
    Label.TREE: "high_vegetation",
    Label.BUSH: "low_vegetation",
    Label.ROCK_OR_LOG: "obstacle",
    Label.PUDDLE: "puddle",
    Label.FIGURE: "person",
}


def render_forest(forest: Forest, count: int, folder: Path) -> None:
    isolate_simulation()
    class_ids = np.array(
        [rendered.CLASSES.names.index(CLASS_OF_LABEL[label]) for label in Label], np.uint8
    )
    with tempfile.TemporaryDirectory() as scratch:
        views = labelled_views(forest, count, Path(scratch))
        for index, (rgb, labels) in enumerate(views):
            ycor.write_frame(folder / f"{forest.seed}_{index:03d}", rgb, class_ids[labels])
