from setuptools import find_packages, setup

NAME = "afrda_simulation"

setup(
    name=NAME,
    version="0.7.1",
    packages=find_packages(),
    package_data={"afrda_simulation.gazebo": ["*.yaml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "bridge = afrda_simulation.ros.bridge:main",
            "odometry = afrda_simulation.ros.odometry:main",
        ]
    },
)
