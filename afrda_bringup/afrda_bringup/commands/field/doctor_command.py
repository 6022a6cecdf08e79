"""The doctor command. Its help needs no ROS."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from afrda_segmentation.console import NamespaceOption


def doctor(
    namespace: NamespaceOption = None,
    seconds: Annotated[float, Option(min=1, max=600, help="How long to listen.")] = 5.0,
    picture: Annotated[
        Path | None, Option(help="A new PNG file for the ground grid. Default: by the time.")
    ] = None,
) -> None:
    """Listen to a running robot, name what is wrong, and check the camera's mount."""
    from afrda_bringup.commands.field.doctor import examine

    if not examine(namespace, seconds, picture):
        raise Exit(1)
