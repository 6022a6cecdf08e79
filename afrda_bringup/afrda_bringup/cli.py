"""The afrda command. It imports only the subcommand that is asked for."""

import sys
from pkgutil import resolve_name

from afrda_segmentation.console import new_app, plain_errors

TOOLS, TRAINING = "afrda_bringup.commands", "afrda_training"
# Each one's function, and its line in 'afrda --help'.
COMMANDS = {
    "demo": (f"{TOOLS}.demo_command:demo", "Drive through a Gazebo forest."),
    "doctor": (f"{TOOLS}.field.doctor_command:doctor", "Name what is wrong with a running robot."),
    "goal": (f"{TOOLS}.field.goal_command:goal", "Send the robot somewhere."),
    "replay": (f"{TOOLS}.replay.command:replay", "Run the model and the planner over a recording."),
    "segment": ("afrda_segmentation.segment_files:segment", "Write navigability masks of images."),
    "train": (f"{TRAINING}.commands:train", "Adapt the models to a drive, or train by a recipe."),
    "check": (f"{TRAINING}.checking.command:check", "Test a model before it drives."),
    "evaluate": (f"{TRAINING}.scoring.command:evaluate", "Score a model on labelled frames."),
    "label": (f"{TRAINING}.labelling.command:label", "Model-label photographs."),
    "export": (f"{TRAINING}.commands:export", "Write a model folder."),
    "import": (f"{TRAINING}.published.command:import_checkpoint", "Convert an AFRDA checkpoint."),
    "render": (f"{TOOLS}.render_command:render", "Render labelled Gazebo frames."),
    "trials": (f"{TOOLS}.trials.command:trials", "Run seeded missions in a simulator."),
    "bench": (f"{TOOLS}.bench.command:bench", "Measure speeds against a baseline."),
}


def main() -> None:
    app = new_app("Drive a Husky through a forest with one camera.")
    asked = next((word for word in sys.argv[1:] if word in COMMANDS), None)
    with plain_errors():
        for name, (function, summary) in COMMANDS.items():
            command = resolve_name(function) if name == asked else lambda: None
            app.command(name, short_help=summary)(command)
        app(prog_name="afrda")
