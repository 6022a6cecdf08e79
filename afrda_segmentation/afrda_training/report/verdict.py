"""What a run's report concludes."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from afrda_segmentation.model_folder import SafetyCheck
from afrda_training.run_folder import MODEL, REPORT

VERDICT_FILE = "report.json"


@dataclass(frozen=True)
class Verdict:
    collapses: list[str]
    validation: str
    checks: dict[str, SafetyCheck] = field(default_factory=dict)  # by the model's folder

    @classmethod
    def of_run(cls, run: Path) -> "Verdict":
        findings = json.loads((run / REPORT / VERDICT_FILE).read_bytes())
        checks = {name: SafetyCheck(**one) for name, one in findings.get("checks", {}).items()}
        return cls(findings["collapses"], findings["validation"], checks)

    def faults(self, model: str = MODEL) -> list[str]:
        """Why this model of the run is not handed over."""
        check = self.checks.get(model)
        return [*(self.collapses if model == MODEL else ()), *(check.faults if check else ())]
