import re
import subprocess
import sys

from afrda_bringup.cli import COMMANDS


def modules_after(script):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    command = [sys.executable, "-P", "-c", report + script, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout, set(done.stderr.split())


def test_the_list_of_commands_loads_none_of_them():
    said, loaded = modules_after("from afrda_bringup.cli import main; main()")
    assert all(re.search(rf" {name} +[A-Z]", said) for name in COMMANDS)
    assert "typer" in loaded and not loaded & {"numpy", "pydantic", "afrda_bringup.commands"}


def test_every_command_has_its_help_without_torch_or_ros():
    said, loaded = modules_after("""
from contextlib import suppress
from afrda_bringup.cli import COMMANDS, main
for name in COMMANDS:
    sys.argv[1:] = name, "--help"
    with suppress(SystemExit):
        main()""")
    helps = said.split("Usage: afrda ")[1:]
    assert [text.split()[0] for text in helps] == [*COMMANDS]
    assert all(len(re.findall(r"--\w", text)) > 1 for text in helps)
    assert not loaded & {"torch", "rclpy"}
