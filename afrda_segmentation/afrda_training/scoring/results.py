"""A model's scores as JSON, as a table, and as its manifest stores them."""

import math
from dataclasses import dataclass

from rich.table import Table
from rich.text import Text

from afrda_training.scoring.evaluation import Scores, percent, rounded
from afrda_training.scoring.mistakes import Mistakes


@dataclass(frozen=True)
class Results:
    title: str
    model: str
    scores: Scores
    mistakes: Mistakes

    def _totals(self) -> dict[str, float]:
        counts = ("frames", "doubted", "clear_lanes", "false_stops")
        shares = self.scores.summary() | {"ground_kept": self.scores.ground_kept()}
        return rounded(shares) | {name: getattr(self.mistakes, name) for name in counts}

    def _by_kind(self) -> dict[str, dict[str, float]]:
        kinds = [kind for kind, count in self.mistakes.hazards.items() if count]
        both = {"hazards": self.mistakes.hazards, "hazards_missed": self.mistakes.missed}
        return {key: {kind: counts[kind] for kind in kinds} for key, counts in both.items()}

    def for_json(self) -> dict[str, object]:
        return {
            "model": self.model,
            **self._totals(),
            **self._by_kind(),
            "class_iou": rounded(self.scores.class_iou()),
            "class_false_navigable": rounded(self.scores.false_navigable_by_class()),
        }

    def for_manifest(self) -> dict[str, dict[str, float]]:
        by_kind = {f"{self.title} {key}": counts for key, counts in self._by_kind().items()}
        return {self.title: self._totals(), **by_kind}

    def table(self) -> Table:
        scores, mistakes = self.scores, self.mistakes
        shares = {f"IoU {name}": iou for name, iou in scores.class_iou().items() if scores.by_class}
        errors = scores.false_navigable_by_class()
        shares |= {f"{name} called navigable": share for name, share in errors.items()}
        names = "mIoU", "Navigable IoU", "False-navigable"
        shares |= zip(names, scores.summary().values(), strict=True)
        shares["Ground kept"] = scores.ground_kept()
        counts = {
            f"{kind} missed": (mistakes.missed[kind], count)
            for kind, count in mistakes.hazards.items()
            if count
        }
        counts["False stops"] = mistakes.false_stops, mistakes.clear_lanes
        counts["Frames doubted"] = mistakes.doubted, mistakes.frames

        title = Text(f"{self.title}, {mistakes.frames} frames")
        table = Table("Score", "%", "Count", title=title)
        for name, share in shares.items():
            table.add_row(Text(name), _shown(share))
        table.add_section()
        for name, (part, whole) in counts.items():
            table.add_row(Text(name), _shown(percent(part, whole)), f"{part} of {whole}")
        return table


def _shown(share: float) -> str:
    return "absent" if math.isnan(share) else f"{share:.1f}"
