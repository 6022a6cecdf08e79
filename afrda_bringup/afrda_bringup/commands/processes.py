"""Child processes that end with their parent."""

import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Self

from afrda_simulation.children import die_with_parent

GRACE = 5.0


class Processes:
    def __init__(self, logs: Path) -> None:
        self.logs = logs
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, command: list[str], env: dict[str, str] | None = None) -> None:
        self.logs.mkdir(parents=True, exist_ok=True)
        with self.log_of(name).open("wb") as log:
            self.running[name] = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                env=env,
                preexec_fn=die_with_parent,
            )

    def log_of(self, name: str) -> Path:
        return self.logs / f"{name}.log"

    def require_alive(self) -> None:
        for name, process in self.running.items():
            if process.poll() is not None:
                last_words = "\n".join(
                    self.log_of(name).read_text(errors="replace").splitlines()[-5:]
                )
                raise ChildProcessError(
                    f"{name} ended with status {process.returncode}:\n{last_words}"
                )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        for process in reversed(self.running.values()):
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE)
            process.kill()
            process.wait()
