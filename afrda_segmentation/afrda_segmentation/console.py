"""What every command line of the project shares."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from afrda_segmentation.errors import InputError

ModelOption = Annotated[Path | None, typer.Option(help="A model folder. Default: a shipped one.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]
NamespaceOption = Annotated[
    str | None,
    typer.Option(help="The robot's namespace. Default: that of this computer's planner."),
]
Item = TypeVar("Item")


def progress(items: Iterable[Item], title: str, total: int | None = None) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, title, total, console=Console(stderr=True), transient=True)


def new_app(description: str = "") -> typer.Typer:
    return typer.Typer(help=description, add_completion=False, pretty_exceptions_enable=False)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report a fault in the user's input as one message, without a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"error: this command needs {error.name}, which is missing. See docs/install.md.")


def run_app(app: typer.Typer, name: str) -> None:
    with plain_errors():
        app(prog_name=name)
