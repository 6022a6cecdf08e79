"""From the launch file's arguments to its processes.

The launch file runs this as a program, since its own Python lacks the project's libraries.
"""

import difflib
import importlib.util
import json
import re
import shlex
import sys
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from afrda_bringup import stack
from afrda_bringup.launch_arguments import ARGUMENTS, DEPTH_TOPIC
from afrda_segmentation import InputError, backends
from afrda_segmentation.model_folder import SHIPPED_MODEL, Manifest, read_manifest
from afrda_segmentation.parameter_file import read_parameters, without_clock
from afrda_segmentation.ros.middleware import fast_dds_variables
from afrda_simulation.forest import generate_forest
from afrda_simulation.gazebo.server import private_network, server_command
from afrda_simulation.scenery.looks import Look
from povnav_planner.navigation.route_files import read_fence
from povnav_planner.node_settings import PARAMETERS, PLATFORMS, NodeSettings, fence_parameter

BAGS = Path("~/afrda_bags")
NAMED_TOPICS = ("image", "camera_info", "odom", "imu", "gps", "tf")
CLEARPATHS_DEPTH_FOLDERS = ("depth", "aligned_depth_to_color")
TRUTHS = {"true": True, "false": False}
MEANT_AS_TRUTHS = ("yes", "no", "on", "off", "1", "0", "none")
PUSHED_NAMESPACE, REMAPPINGS = "ros_namespace", "ros_remaps"  # set by an including launch file
# Until its imports are done, Python would answer Ctrl-C with a traceback. Our nodes unblock it.
HOLD_CTRL_C = "env --block-signal=INT"
ROS_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


class _Arguments:
    def __init__(self, given: Mapping[str, Any], typed: Collection[str]) -> None:
        # Launch ignores what it does not know, so 'dryrun:=true' would drive the robot.
        # A name that was not typed may be launch's own, or an including file's.
        for name in sorted(given.keys() - {*ARGUMENTS, PUSHED_NAMESPACE, REMAPPINGS}):
            if meant := difflib.get_close_matches(name.lower(), ARGUMENTS, cutoff=0.8):
                raise InputError(f"there is no argument '{name}'. Is it '{meant[0]}'?")
            if name in typed or name in PARAMETERS:
                raise InputError(
                    f"there is no argument '{name}'. There are: {', '.join(ARGUMENTS)}. "
                    "Parameters, such as the speed limit, go in the params:= file."
                )
        self.text = {name: given.get(name, default) for name, (default, _) in ARGUMENTS.items()}
        self._pushed = given.get(PUSHED_NAMESPACE, "").strip("/")
        self._remappings = given.get(REMAPPINGS, [])

    def choice(self, name: str, allowed: Collection[str]) -> str:
        value = self.text[name].lower()
        if value and value not in allowed:
            raise InputError(f"{name}:={self.text[name]} must be {' or '.join(allowed)}")
        return value

    def flag(self, name: str) -> bool | None:
        return TRUTHS.get(self.choice(name, TRUTHS))

    def path(self, name: str) -> Path | None:
        return Path(self.text[name]).expanduser().absolute() if self.text[name] else None

    def ros_name(self, name: str, default: str = "") -> str:
        value = self.text[name].rstrip("/") if self.text[name] else default
        if not (ROS_NAME.fullmatch(value) or self.text[name] == "/"):
            raise InputError(f"{name}:={value} is no ROS name: use letters, digits, _ and /")
        return value

    def namespace(self, default: str) -> str:
        if self._pushed and not self.text["namespace"]:
            return self._pushed
        own = self.ros_name("namespace", default)
        # A wrapper often pushes the namespace and leaves an argument of the same value about.
        is_whole = self.text["namespace"].startswith("/") or own == self._pushed
        return (own if is_whole else f"{self._pushed}/{own}").strip("/")

    def topics(self, namespace: str) -> dict[str, str]:
        """ROS obeys only the first rule for a name, and ours come before an including file's."""
        named = {name: self.ros_name(name) for name in NAMED_TOPICS}
        named["tf_static"] = f"{named['tf']}_static"
        if self.text["depth"].lower() not in ("", *TRUTHS):
            named["depth"] = self.ros_name("depth")
        beside = _calibration_beside(named.get("depth", DEPTH_TOPIC))
        named["depth_info"] = self.ros_name("depth_info", beside)
        whole = PurePosixPath("/", namespace).joinpath
        theirs = {whole(source): target for source, target in reversed(self._remappings)}
        return {
            name: theirs.get(whole(name)) or theirs.get(whole(topic)) or topic
            for name, topic in (stack.HUSKY_TOPICS | named).items()
        }

    def uses_depth(self) -> bool | None:
        if (word := self.text["depth"].lower()) in MEANT_AS_TRUTHS:
            raise InputError(f"depth:={word} must be true or false, or a topic")
        return TRUTHS.get(word, True) if word else None

    def fence(self) -> str:
        try:
            return fence_parameter(read_fence(file)) if (file := self.path("fence")) else ""
        except ValueError as error:
            raise InputError(str(error)) from error

    def bag(self) -> Path | None:
        if (word := self.text["record"].lower()) in MEANT_AS_TRUTHS:
            raise InputError(f"record:={word} must be true or false, or a folder such as ./{word}")
        wanted = TRUTHS.get(word)
        if wanted:
            return BAGS.expanduser() / f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
        bag = self.path("record") if wanted is None else None
        if bag and bag.exists():
            raise InputError(f"record:={bag} exists. Name a new folder.")
        return bag


def _calibration_beside(image_topic: str) -> str:
    """image_transport appends its name to the image's. Clearpath puts it in place of 'image'."""
    topic = PurePosixPath(image_topic)
    if topic.name == "compressedDepth" and topic.parent.name not in CLEARPATHS_DEPTH_FOLDERS:
        topic = topic.parent
    return str(topic.parent / "camera_info")


def _require_checked(folder: Path, manifest: Manifest, excused: Path | None) -> None:
    check, name = manifest.valid_check, shlex.quote(str(folder))
    if (check and check.passed) or (excused and excused.resolve() == folder.resolve()):
        return
    state = (
        f"failed its safety check. {' '.join(check.faults)}"
        if check
        else "has had no safety check with its present navigable and threshold."
    )
    raise InputError(
        f"{folder} {state} Run: afrda check {name} --target MY_DRIVE\n"
        f"To drive with it regardless, add unchecked_model:={name}"
    )


def _parameters(arguments: _Arguments, namespace: str) -> dict[str, dict[str, Any]]:
    file, model = arguments.path("params"), arguments.path("model")
    parameters = read_parameters(file, namespace) if file else {}
    if arguments.flag("sim") and not file:
        parameters["povnav"] = dict(stack.FULL_SPEED)
    named = {
        ("segmentation", "model"): model and str(model),
        ("segmentation", "backend"): arguments.choice("backend", backends.CHOICES),
        ("povnav", "platform"): arguments.choice("platform", PLATFORMS),
        ("povnav", "stamped"): arguments.flag("stamped"),
        ("povnav", "dry_run"): arguments.flag("dry_run"),
        ("povnav", "horizon_only"): arguments.flag("horizon_only"),
        ("povnav", "use_depth"): arguments.uses_depth(),
        ("povnav", "fence"): arguments.fence(),
    }
    for (node, name), value in named.items():
        if value not in (None, ""):
            parameters.setdefault(node, {})[name] = value
    if namespace.startswith("a300"):
        parameters.setdefault("povnav", {}).setdefault("platform", "a300")
    seeing = parameters.get("segmentation", {})
    manifest = read_manifest(folder := Path(seeing.get("model") or SHIPPED_MODEL))
    try:
        NodeSettings.from_parameters(without_clock(parameters.get("povnav", {})))
        if "navigable" in seeing:
            chosen = manifest.with_navigable(seeing["navigable"])
            # Fewer classes than were checked can only make the robot more careful.
            manifest = manifest if {*chosen.navigable} <= {*manifest.navigable} else chosen
    except ValueError as error:
        raise InputError(f"{file}: {error}" if file else str(error)) from error
    if not (arguments.flag("sim") or parameters.get("povnav", {}).get("dry_run")):
        _require_checked(folder, manifest, arguments.path("unchecked_model"))
    return parameters


def _has_gazebo_bindings() -> bool:
    return bool(importlib.util.find_spec("gz") and importlib.util.find_spec("gz.transport14"))


def plan_launch(
    given: Mapping[str, Any], scratch: Path, typed: Collection[str] = ()
) -> dict[str, Any]:
    """`typed` names the arguments that were given to this launch file on the command line."""
    arguments = _Arguments(given, typed)
    simulated, bag = bool(arguments.flag("sim")), arguments.bag()
    namespace = arguments.namespace("husky_sim" if simulated else "a200_0000")
    follows_clock = simulated or arguments.flag("use_sim_time")
    parameters, gazebo = _parameters(arguments, namespace), None
    if simulated:
        if not (seed := arguments.text["seed"]).isdecimal():
            raise InputError(f"seed:={seed} must be a whole number")
        look = Look(arguments.choice("look", list(Look)) or Look.SUMMER)
        lockstep = _has_gazebo_bindings()
        world = stack.husky_world(generate_forest(int(seed), look=look), scratch, lockstep)
        gazebo = None if lockstep else server_command(world, running=True)
        nodes = stack.simulated_nodes(parameters, world, bag, lockstep)
    else:
        nodes = stack.robot_nodes(parameters, arguments.topics(namespace), bag)
        if follows_clock is not None:
            nodes = [node.with_parameters({"use_sim_time": follows_clock}) for node in nodes]
    if arguments.flag("rviz"):
        nodes.append(stack.rviz_node(bool(follows_clock)))
    environment = private_network() if simulated else {}
    if parameters.get("povnav", {}).get("use_depth"):  # the planner then receives large images too
        environment |= fast_dds_variables()
    return {
        "environment": environment,
        "gazebo": gazebo,
        "nodes": [
            {
                "package": node.package,
                "executable": node.executable,
                "arguments": node.ros_arguments(namespace),
                "prefix": HOLD_CTRL_C if node.module else None,
                "ends_launch": node.executable == "bridge",
            }
            for node in nodes
        ],
    }


def main() -> None:
    """Reads the arguments as JSON, and prints the plan as JSON."""
    scratch, *typed = sys.argv[1:]
    try:
        json.dump(plan_launch(json.load(sys.stdin), Path(scratch), typed), sys.stdout)
    except (InputError, OSError) as error:
        sys.exit(str(error))
