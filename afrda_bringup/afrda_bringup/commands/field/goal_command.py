"""The goal command. Its help needs no ROS."""

from typing import Annotated

from typer import Exit, Option

from afrda_segmentation.console import NamespaceOption


def goal(
    ahead: Annotated[float, Option(help="Metres ahead of the robot; negative is behind.")],
    left: Annotated[float, Option(help="Metres to its left.")] = 0.0,
    namespace: NamespaceOption = None,
) -> None:
    """Send the robot a goal and follow its progress. Interrupting this cancels the goal."""
    from afrda_bringup.commands.field.goal import drive_to

    if not drive_to(ahead, left, namespace):
        raise Exit(1)
