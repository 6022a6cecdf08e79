from setuptools import find_packages, setup

NAME = "afrda_segmentation"

setup(
    name=NAME,
    version="0.7.1",
    packages=find_packages(),
    package_data={
        "afrda_segmentation": ["models/*.*", "models/*/*", "ros/*.xml"],
        "afrda_training": [
            "recipes/*.yaml",
            "recipes/*/*.yaml",
            "report/*.html",
            "published/*.md",
        ],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "segmentation = afrda_segmentation.ros.node:main",
            "train = afrda_training.commands:train_main",
        ]
    },
)
