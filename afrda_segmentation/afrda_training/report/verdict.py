"""What a run's report concludes."""

import json
from dataclasses import dataclass
from pathlib import Path

from afrda_training.run_folder import REPORT

VERDICT_FILE = "report.json"


@dataclass(frozen=True)
class Verdict:
    collapses: list[str]
    validation: str

    @classmethod
    def of_run(cls, run: Path) -> "Verdict":
        findings = json.loads((run / REPORT / VERDICT_FILE).read_bytes())
        return cls(findings["collapses"], findings["validation"])
