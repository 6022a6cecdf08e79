"""What every command line of the project shares."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import track

from afrda_segmentation.errors import InputError

ModelOption = Annotated[Path | None, typer.Option(help="A model folder. Default: a shipped one.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]
Item = TypeVar("Item")


def progress(items: Iterable[Item], title: str) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(items, title, console=console, transient=True, disable=not console.is_terminal)


def new_app(description: str = "") -> typer.Typer:
    return typer.Typer(help=description, add_completion=False, pretty_exceptions_enable=False)


def run_app(app: typer.Typer, name: str) -> None:
    """Report a fault in the user's input as one message, without a traceback."""
    try:
        app(prog_name=name)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"error: this command needs {error.name}, which is missing. See docs/install.md.")
