"""What is wrong with a robot, each fault with its remedy."""

import itertools
import statistics
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rclpy.qos import QoSCompatibility, qos_check_compatible

from afrda_bringup.commands.field.examination import Examination
from afrda_bringup.launch_arguments import IMU_TOPIC
from afrda_segmentation.parameter_file import NODES
from povnav_planner.depth import NO_MOUNT
from povnav_planner.inputs import TWISTS
from povnav_planner.safety.supervised import IMAGES, MAX_LEAD

OLDEST_MESSAGE = 0.3  # seconds; segmenting takes the rest of what the planner tolerates
SLOW_MILLISECONDS = 100
FEWEST_GAPS = 2  # one can come of the doctor's own subscribing
RECEIVE_BUFFER_LIMIT, ENOUGH_BUFFER = Path("/proc/sys/net/core/rmem_max"), 4 << 20
BOOL, IMU = "std_msgs/msg/Bool", "sensor_msgs/msg/Imu"
STREAM_ARGUMENTS = {"frames": "image", "calibration": "camera_info", "odometry": "odom"}


def _name(endpoint: Any) -> str:
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"


def _alternatives(seen: Examination, topic: str, argument: str | None) -> str:
    """The published topics that have this one's type."""
    node = seen.robot.node
    offered = node.get_topic_names_and_types()
    types = next((set(kinds) for name, kinds in offered if name == topic), set())
    others = [
        name
        for name, kinds in offered
        if types & set(kinds)
        and any(one.node_name not in NODES for one in node.get_publishers_info_by_topic(name))
    ]
    advice = f". Name one with {argument}:=" if argument else ""
    return f". Published are: {', '.join(others)}{advice}" if others else ""


def _silences(seen: Examination) -> Iterator[str]:
    if "frames" not in seen.topics:
        yield f"no segmentation node runs in {seen.robot.namespace}: see the launch's output"
    silent = {stream: topic for stream, topic in seen.topics.items() if stream not in seen.latest}
    if seen.settings.use_depth and seen.depth and not seen.depth.images:
        silent["depth"] = seen.depth.topic
    for stream, topic in silent.items():
        if seen.robot.node.count_publishers(topic):
            yield f"no {stream}: {topic} has a publisher, but nothing arrives"
        else:
            hint = _alternatives(seen, topic, STREAM_ARGUMENTS.get(stream, stream))
            yield f"no {stream}: nobody publishes {topic}{hint}"


def _is_default_imu(seen: Examination, topic: str) -> bool:
    return topic in map(seen.robot.topic, ("imu", IMU_TOPIC))


def _safety_inputs(seen: Examination) -> Iterator[str]:
    """The planner drives without these, so it cannot complain of them itself."""
    stop, imu = seen.planner_input(BOOL), seen.planner_input(IMU)
    if stop and not seen.robot.node.count_publishers(stop):
        yield f"no emergency stop: nobody publishes {stop}, so pressing it would cancel no goal"
    if imu and not _is_default_imu(seen, imu) and not seen.robot.node.count_publishers(imu):
        yield f"no IMU: nobody publishes {imu}{_alternatives(seen, imu, 'imu')}"


def _camera(seen: Examination) -> Iterator[str]:
    try:
        seen.mount()
    except ValueError as error:
        yield str(error)
    if "calibration" in seen.latest:
        try:
            seen.camera(NO_MOUNT)
        except ValueError as error:
            yield f"no calibration on {seen.topics['calibration']}: {error}"
    said = seen.robot.statuses.get("segmentation", {}).get("message", "segmenting")
    if "frames" not in seen.latest or said == "segmenting":
        return
    if said.startswith("no frames"):
        yield f"{said}, though some came a moment ago"
    else:
        yield f"segmentation refuses the frames: {said}"


def _mismatches(seen: Examination) -> Iterator[str]:
    node, ours = seen.robot.node, [seen.robot.topic(name) for name in NODES]
    sides = itertools.product(NODES, (True, False))
    for topic in sorted({topic for side in sides for topic in seen.endpoints(*side)}):
        senders = node.get_publishers_info_by_topic(topic)
        for sender, taker in itertools.product(
            senders, node.get_subscriptions_info_by_topic(topic)
        ):
            if _name(sender) not in ours and _name(taker) not in ours:
                continue
            verdict, why = qos_check_compatible(sender.qos_profile, taker.qos_profile)
            if sender.topic_type != taker.topic_type:
                yield _type_mismatch(topic, sender, taker)
            elif verdict == QoSCompatibility.ERROR:
                why = why.split(";")[0].removeprefix("ERROR: ")
                yield f"QoS mismatch on {topic}, from {_name(sender)} to {_name(taker)}: {why}"


def _type_mismatch(topic: str, sender: Any, taker: Any) -> str:
    types = (
        f"{_name(sender)} sends {sender.topic_type}, and {_name(taker)} takes {taker.topic_type}"
    )
    if {sender.topic_type, taker.topic_type} != set(TWISTS):
        return f"type mismatch on {topic}: {types}"
    theirs = taker if sender.node_name == "povnav" else sender
    stamped = str(theirs.topic_type.endswith("Stamped")).lower()
    return f"Twist-type mismatch on {topic}: {types}. Launch with stamped:={stamped}"


def _commands(seen: Examination) -> Iterator[str]:
    robot, published = seen.robot, seen.endpoints("povnav", published=True)
    sent = next((topic for topic, types in published.items() if set(types) & set(TWISTS)), None)
    if sent is None and seen.settings.horizon_only:
        return
    if sent is None:
        yield "the planner has stopped"
        return
    # A dry run is the time to learn whether the real topic would work.
    topic = robot.topic("cmd_vel") if robot.parameters["dry_run"] else sent
    takers = [
        one
        for one in robot.node.get_subscriptions_info_by_topic(topic)
        if "recorder" not in one.node_name and one.node_name != "povnav"
    ]
    if not takers:
        yield f"nobody is subscribed to {topic}: check namespace:=, and that the base is running"
    for sender in robot.node.get_publishers_info_by_topic(sent):
        if sender.node_name == "povnav":
            wrong = (taker for taker in takers if taker.topic_type != sender.topic_type)
            yield from (_type_mismatch(topic, sender, taker) for taker in wrong)
    senders = [*map(_name, robot.node.get_publishers_info_by_topic(topic))]
    if topic == sent and robot.topic("povnav") in senders:
        senders.remove(robot.topic("povnav"))
    if senders:
        yield f"a second publisher on {topic} would cancel its goals: {', '.join(senders)}"


def _timing(seen: Examination) -> Iterator[str]:
    for stream, ages in seen.ages.items():
        if min(ages) > OLDEST_MESSAGE or statistics.median(ages) < -MAX_LEAD:
            side = "behind" if min(ages) > 0 else "ahead of"
            yield (
                f"clock skew: {seen.topics[stream]} is stamped {abs(min(ages)):.2f} s {side} the "
                "planner's clock. Synchronise the computers, and check use_sim_time and the driver"
            )
    if seen.milliseconds and (usual := statistics.median(seen.milliseconds)) > SLOW_MILLISECONDS:
        status = seen.robot.statuses["segmentation"]
        yield (
            f"slow inference: {usual:.0f} ms a frame, on {status['backend']} because "
            f"{status['backend_reason']}. Free the CPU, or use a smaller model"
        )


def _gaps(seen: Examination) -> Iterator[str]:
    """An input that comes and goes may well be there at the moment when the listening ends."""
    onsets = [now for before, now in itertools.pairwise(seen.hindrances) if now and not before]
    for cause, count in Counter(onsets).items():
        if count >= FEWEST_GAPS:
            meaning = ", so frames are too rare or are lost" if cause == f"{IMAGES} stopped" else ""
            yield f"the planner would have stopped {count} times: {cause}{meaning}"


def findings(seen: Examination) -> list[str]:
    checks = (_silences, _safety_inputs, _camera, _mismatches, _commands, _timing)
    found = list(dict.fromkeys(finding for check in checks for finding in check(seen)))
    if not seen.planner_reports:
        return [*found, "the planner publishes no diagnostics: it has hung or ended"]
    hindrance = seen.hindrances[-1]
    found = found or [*_gaps(seen)]
    return found or ([f"the planner would not move: {hindrance}"] if hindrance else [])


def remarks(seen: Examination) -> Iterator[str]:
    """What need be no fault, but should be known."""
    node, imu = seen.robot.node, seen.planner_input(IMU)
    if _is_default_imu(seen, imu) and not node.count_publishers(imu):
        yield f"No IMU is in use, so there is no tilt stop{_alternatives(seen, imu, 'imu')}"
    if seen.depth and seen.depth.hears_depth and not seen.settings.use_depth:
        yield (
            "Depth is going unused, so ditches and low branches are not seen. "
            f"Launch with depth:={seen.depth.topic}"
        )
    if hasattr(seen.latest.get("frames"), "step"):
        yield from buffer_advice(RECEIVE_BUFFER_LIMIT)


def buffer_advice(limit: Path) -> Iterator[str]:
    """A container's own network may not show the limit."""
    if limit.exists() and (granted := int(limit.read_text())) < ENOUGH_BUFFER:
        yield (
            f"This computer limits receive buffers to {granted:,} bytes, which loses or delays raw "
            "frames. On the robot, run: sudo sysctl -w net.core.rmem_max=16777216"
        )
