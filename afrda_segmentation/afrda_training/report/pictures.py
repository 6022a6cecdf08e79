"""The report's overlays, attention maps and curves."""

from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from afrda_segmentation.drawing import overlay
from afrda_segmentation.files import replacing
from afrda_segmentation.images import find_images, read_rgb, write_image
from afrda_training.curve_log import LOGS
from afrda_training.datasets.labelled import read_mask
from afrda_training.predictor import Predictor
from afrda_training.scoring.evaluation import Model

PANEL = (384, 240)
SMOOTHED_POINTS = 50
TAUGHT = "the teacher's labels of the target"


def _captioned(panel: np.ndarray, caption: str) -> np.ndarray:
    panel = cv2.resize(panel, PANEL, interpolation=cv2.INTER_AREA)
    panel[:22] = panel[:22] // 3
    return cv2.putText(panel, caption, (6, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255))


def _heat(values: np.ndarray) -> np.ndarray:
    stretched = (values - values.min()) / max(np.ptp(values), 1e-6)
    grey = cv2.resize((255 * stretched).astype(np.uint8), PANEL)
    return cv2.cvtColor(cv2.applyColorMap(grey, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)


def draw_frames(frames: list[Path], models: dict[str, Model], final: Predictor, path: Path) -> None:
    rows = []
    for rgb in map(read_rgb, frames):
        panels = {name: overlay(rgb, one.segment(rgb).navigability) for name, one in models.items()}
        for name, values in final.attention(rgb).items():
            panels[f"{name}, {values.min():.2f} to {values.max():.2f}"] = _heat(values)
        rows.append(np.hstack([_captioned(panel, name) for name, panel in panels.items()]))
    write_image(path, np.vstack(rows))


def draw_misses(pairs: list[tuple[np.ndarray, np.ndarray]], path: Path) -> None:
    columns = [np.vstack([*map(_captioned, pair, ("seen before", "missed now"))]) for pair in pairs]
    write_image(path, np.hstack(columns))


def read_curves(run: Path) -> dict[str, np.ndarray]:
    """Each logged value, as rows of step and value. A step that was redone counts once."""
    events = EventAccumulator(str(run / LOGS), size_guidance={"scalars": 0}).Reload()
    return {
        tag: np.array(sorted({event.step: event.value for event in events.Scalars(tag)}.items()))
        for tag in events.Tags()["scalars"]
        if events.Scalars(tag)
    }


def taught_curve(labels: Path, navigable_ids: list[int]) -> np.ndarray:
    """Rows of frame number and the share of it that the teacher labelled navigable."""
    masks = (read_mask(path, colours=False) for path in find_images(labels))
    return np.array([*enumerate(np.isin(mask, navigable_ids).mean() for mask in masks)])


def draw_curves(runs: dict[str, Path], taught: np.ndarray, path: Path) -> None:
    charts: dict[str, dict[str, np.ndarray]] = {}
    for title, run in runs.items():
        for tag, points in read_curves(run).items() if (run / LOGS).is_dir() else ():
            group, name = tag.split("/")
            charts.setdefault(f"{title}: {group.replace('_', '-')}", {})[name] = points
    if len(taught):
        charts[TAUGHT] = {"navigable": taught}
    figure = Figure((4.5 * max(len(charts), 1), 3.2), layout="constrained")
    for place, (title, curves) in enumerate(charts.items(), 1):
        axes = figure.add_subplot(
            1, len(charts), place, title=title, xlabel="frame" if title == TAUGHT else "step"
        )
        for name, points in curves.items():
            bins = np.array_split(points, min(SMOOTHED_POINTS, len(points)))
            axes.plot(*np.array([part.mean(axis=0) for part in bins]).T, label=name)
        axes.legend()
    with replacing(path) as stream:
        figure.savefig(stream, format=path.suffix[1:])
