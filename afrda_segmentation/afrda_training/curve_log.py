"""Logging a run's curves for TensorBoard."""

import time
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter

LOGS = "tensorboard"


class CurveLog:
    """PyTorch's SummaryWriter writes on a thread, which a full disk ends with a traceback."""

    def __init__(self, run: Path, first_step: int) -> None:
        (run / LOGS).mkdir(parents=True, exist_ok=True)
        file = run / LOGS / f"events.out.tfevents.{time.time():.6f}"
        self._records = RecordWriter(file.open("wb"))
        self._write(first_step, file_version="brain.Event:2")
        # This drops what an interrupted run logged after its last checkpoint.
        self._write(first_step, session_log={"status": SessionLog.START})

    def add(self, step: int, logged: dict[str, float]) -> None:
        values = [{"tag": tag, "simple_value": value} for tag, value in logged.items()]
        self._write(step, summary={"value": values})

    def close(self) -> None:
        self._records.close()

    def _write(self, step: int, **content: Any) -> None:
        self._records.write(Event(wall_time=time.time(), step=step, **content).SerializeToString())
        self._records.flush()
