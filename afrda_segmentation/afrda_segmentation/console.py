"""What every command line of the project shares."""

import sys

import typer

from afrda_segmentation.errors import InputError


def new_app(description: str = "") -> typer.Typer:
    return typer.Typer(help=description, add_completion=False, pretty_exceptions_enable=False)


def run_app(app: typer.Typer, name: str) -> None:
    """Report a fault in the user's input as one message, without a traceback."""
    try:
        app(prog_name=name)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
