from setuptools import find_packages, setup

NAME = "afrda_bringup"

setup(
    name=NAME,
    version="0.7.1",
    packages=find_packages(),
    package_data={"afrda_bringup": ["config/*", "rviz/*.rviz"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", ["launch/husky_forest.launch.py"]),
        (f"share/{NAME}/config", ["config/husky.yaml", "config/foxglove.json"]),
        (f"share/{NAME}/rviz", ["rviz/husky.rviz"]),
    ],
    entry_points={
        "console_scripts": [
            "afrda = afrda_bringup.cli:main",
            "launch_plan = afrda_bringup.launch_plan:main",
            "recorder = afrda_bringup.recorder:main",
        ]
    },
)
