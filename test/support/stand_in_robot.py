"""Downloads what the tests of installs and of hub models need, which then run offline.

A robot's computer is stood in for by Python 3.12, NumPy 1.26 and the ROS wheels.
"""

import hashlib
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from huggingface_hub import snapshot_download, try_to_load_from_cache

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
WANTED = [*PROJECT["dependencies"], *EXTRAS["colcon"], *EXTRAS["ros"], "hatchling"]
WANTED += EXTRAS["tensorrt"]
ENCODER, HUB_FILES = "facebook/dinov2-small", ("config.json", "model.safetensors")
LABELLERS = "facebook/sam2.1-hiera-tiny", "facebook/detr-resnet-50"
SYSTEM_NUMPY, INTERFACES = "numpy==1.26.4", "afrda_interfaces-*.whl"
DIGEST = hashlib.sha256(str([WANTED, sys.prefix]).encode()).hexdigest()[:10]
FOLDER = Path(sys.prefix).parent / f"robot-{DIGEST}"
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
    arguments = FOLDER / "conda.txt", PYTHON.parents[1]
    call(sys.executable, installer, *arguments, PYTHONPATH=str(FOLDER / "lib"))
    for numpy in (SYSTEM_NUMPY, "numpy"):
        call(PYTHON, "-m", "pip", "wheel", "-q", "--wheel-dir", WHEELS, *WANTED, numpy)
    call(PYTHON, "-m", "pip", "wheel", "-q", "--wheel-dir", WHEELS, run["INTERFACES"])
    system = *EXTRAS["ros"], *WHEELS.glob(INTERFACES), SYSTEM_NUMPY
    call(PYTHON, "-m", "pip", "install", "-q", "--no-index", "--find-links", WHEELS, *system)
    COMPLETE.touch()


def downloaded(model):
    """The folder with a hub model's weights, if they have been downloaded."""
    files = [try_to_load_from_cache(model, name) for name in HUB_FILES]
    return Path(files[0]).parent if all(isinstance(file, str) for file in files) else None


if __name__ == "__main__":
    for model in (ENCODER, *LABELLERS):
        if not downloaded(model):
            snapshot_download(model, allow_patterns=HUB_FILES)
    if not COMPLETE.exists():
        prepare()
