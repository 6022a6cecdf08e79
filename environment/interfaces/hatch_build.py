"""Runs ROS's own generators on the definitions, and lays the result out as the ROS wheels do."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import ament_package
import numpy
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE = Path(__file__).parent
ROS = Path(ament_package.__file__).parents[4]  # pip's throwaway build environment
PACKAGES = {
    "tf2_msgs": ["geometry_msgs"],
    "geographic_msgs": ["geometry_msgs"],
    "nav2_msgs": ["action_msgs", "builtin_interfaces", "geographic_msgs", "geometry_msgs"],
}
# Written here, since rosdep would take a package.xml in the checkout for the real package's.
MANIFEST = """<package format="3"><name>{}</name><version>0.0.0</version>
<description>Some of its types</description><license>Apache-2.0</license>
<maintainer email="maintainers@example.org">The project's maintainers</maintainer>
<member_of_group>rosidl_interface_packages</member_of_group></package>"""


def mend_include_folders() -> None:
    """The wheels name the folders of the computer that built them."""
    ours = f"{sysconfig.get_path('include')};{numpy.get_include()}"
    for file in ROS.glob("share/*/cmake/*generator_pyExport.cmake"):
        file.write_text(re.sub(r'[^";]*/cp3\d+-cp3\d+/[^";]*', ours, file.read_text()))


def build(package: str, scratch: Path, prefix: Path) -> None:
    source, objects = scratch / package, scratch / f"{package}-objects"
    shutil.copytree(HERE / package, source)
    shutil.copy(HERE / "CMakeLists.txt", source)
    (source / "package.xml").write_text(MANIFEST.format(package))
    options = {
        "PACKAGE": package,
        "NEEDS": ";".join(PACKAGES[package]),
        "BUILD_TESTING": "OFF",
        "CMAKE_INSTALL_PREFIX": prefix,
        "Python3_EXECUTABLE": sys.executable,
        "Python3_NumPy_INCLUDE_DIR": numpy.get_include(),
    }
    defined = [f"-D{name}={value}" for name, value in options.items()]
    found = dict.fromkeys(("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"), f"{prefix}:{ROS}")
    for arguments in (
        ["-S", source, "-B", objects, "-G", "Ninja", *defined],
        ["--build", objects, "--target", "install"],
    ):
        subprocess.run(["cmake", *arguments], env=os.environ | found, check=True)


class Generators(BuildHookInterface):
    def initialize(self, _version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        scratch = Path(self._scratch.name)
        prefix = scratch / "install"
        mend_include_folders()
        for package in PACKAGES:
            build(package, scratch, prefix)
        modules = [next(prefix.glob(f"lib/*/site-packages/{package}")) for package in PACKAGES]
        data = [*prefix.glob("lib/*.so"), *prefix.glob("share/*_msgs/[am]*/*")]
        data += prefix.glob("share/ament_index/*/*/*")
        build_data.update(
            pure_python=False,
            infer_tag=True,
            force_include={str(module): module.name for module in modules},
            shared_data={str(path): str(path.relative_to(prefix)) for path in data},
        )
