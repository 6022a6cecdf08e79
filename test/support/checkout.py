"""The checkout, and an install that colcon made of it."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class ColconInstall:
    def __init__(self, folder, env):
        self.prefix, self.env = folder / "install", env

    def command(self, package, executable, *arguments):
        program = self.prefix / package / "lib" / package / executable
        sourced = ["bash", "-c", '. "$0" && exec "$@"', str(self.prefix / "local_setup.bash")]
        return [*sourced, str(program), *map(str, arguments)]
