import sys


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the cause."""


class BackendError(InputError):
    """A back end cannot run on this machine, or has stopped giving right answers."""


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
