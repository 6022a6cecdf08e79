from setuptools import find_packages, setup

NAME = "povnav_planner"

setup(
    name=NAME,
    version="0.7.1",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["povnav = povnav_planner.ros.node:main"]},
)
