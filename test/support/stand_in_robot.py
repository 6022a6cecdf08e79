"""Downloads what the tests of installs and of forest-large need, which then run without a network.

A robot's computer is stood in for by Python 3.12, NumPy 1.26 and the ROS wheels.
"""

import hashlib
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
WANTED = [*PROJECT["dependencies"], *EXTRAS["colcon"], *EXTRAS["ros"], "hatchling"]
WANTED += EXTRAS["tensorrt"]
ENCODER = "facebook/dinov2-small", "model.safetensors"
SYSTEM_NUMPY = "numpy==1.26.4"
FOLDER = Path(sys.prefix).parent / f"robot-{hashlib.sha256(str(WANTED).encode()).hexdigest()[:10]}"
PYTHON, WHEELS, COMPLETE = FOLDER / "system/bin/python", FOLDER / "wheels", FOLDER / ".complete"


def prepare():
    run = runpy.run_path(str(ROOT / "run"))
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    (FOLDER / "conda.txt").write_text("python=3.12\npip\n")

    def call(*command, **variables):
        subprocess.run(command, check=True, env=run["isolated_variables"]() | variables)

    call(sys.executable, "-m", "pip", "install", "-q", "--target", FOLDER / "lib", run["RATTLER"])
    installer = ROOT / "environment/install_conda.py"
    arguments = FOLDER / "conda.txt", PYTHON.parents[2]
    call(sys.executable, installer, *arguments, PYTHONPATH=str(FOLDER / "lib"))
    for numpy in (SYSTEM_NUMPY, "numpy"):
        call(PYTHON, "-m", "pip", "wheel", "-q", "--wheel-dir", WHEELS, *WANTED, numpy)
    offline = "--no-index", "--find-links", WHEELS
    call(PYTHON, "-m", "pip", "install", "-q", *offline, *EXTRAS["ros"], SYSTEM_NUMPY)
    COMPLETE.touch()


def downloaded_encoder():
    """The folder with the encoder's weights, if they have been downloaded."""
    file = try_to_load_from_cache(*ENCODER)
    return Path(file).parent if isinstance(file, str) else None


if __name__ == "__main__":
    if not downloaded_encoder():
        hf_hub_download(*ENCODER)
    if not COMPLETE.exists():
        prepare()
