import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from afrda_simulation.gazebo.server import isolate_simulation
from support.checkout import ROOT, ColconInstall

isolate_simulation()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The folders with the longest files first, so that neither worker is left alone with one."""
    items.sort(key=lambda item: ("system", "training").count(item.path.parent.name), reverse=True)


def data_folder(variable, contents):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"{contents} are absent: set {variable} to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def ycor():
    return data_folder("AFRDA_YCOR", "the YCOR frames")


@pytest.fixture(scope="session")
def samples():
    return data_folder("AFRDA_SAMPLES", "the dataset samples")


@pytest.fixture(scope="session")
def reference_folder():
    return data_folder("AFRDA_REFERENCE", "the outputs of the authors' network")


@pytest.fixture(scope="session")
def dinov2():
    from support.stand_in_robot import ENCODER, downloaded

    return downloaded(ENCODER) or pytest.skip("'./run test' downloads DINOv2")


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    from support.toy import write_workspace

    return write_workspace(tmp_path_factory.mktemp("training"))


@pytest.fixture(scope="session")
def segmenter():
    from afrda_segmentation import Segmenter

    return Segmenter()


@pytest.fixture(scope="session")
def afrda():
    """Runs the command line as a user would."""

    def run(*arguments, status=0):
        command = [sys.executable, "-P", "-m", "afrda_bringup", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout if status == 0 else done.stderr

    return run


@pytest.fixture(scope="session")
def colcon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    # Without the checkout on the path, only what colcon installed can be imported.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    build = ["colcon", "build", "--base-paths", str(ROOT)]
    done = subprocess.run(build, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return ColconInstall(folder, env)


@pytest.fixture
def rig(colcon, tmp_path):
    from support.rig import Rig, running

    with running(Rig, colcon, tmp_path) as rig:
        yield rig


@pytest.fixture
def make_husky(request, tmp_path):
    from support.mock_husky import MockHusky
    from support.rig import running

    def make(install=None, **options):
        install = install or request.getfixturevalue("colcon")
        return huskies.enter_context(running(MockHusky, install, tmp_path, tmp_path, **options))

    with ExitStack() as huskies:
        yield make
