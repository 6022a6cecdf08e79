"""What Linux says about the hardware and about a process."""

import os
import platform
import re
from pathlib import Path


def _field(path: str, name: str) -> str:
    found = re.search(rf"^{name}\s*:\s*(.*)$", Path(path).read_text(), re.MULTILINE)
    return found[1] if found else ""


def resident_megabytes(pid: int) -> float:
    return int(_field(f"/proc/{pid}/status", "VmRSS").split()[0]) / 1024


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def hardware() -> dict[str, object]:
    cards = sorted(Path("/proc/driver/nvidia/gpus").glob("*/information"))
    return {
        "cpu": _field("/proc/cpuinfo", "model name") or platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "gpus": [_field(str(card), "Model") for card in cards],
    }
