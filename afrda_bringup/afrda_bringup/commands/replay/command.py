"""The replay command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afrda_segmentation.console import ModelOption, progress
from afrda_segmentation.files import new_folder, require_unused

TopicOption = Annotated[str | None, Option(help="The bag's topic, if it has several.")]


def replay(
    recording: Annotated[Path, Argument(help="A bag, a video or a folder of images.")],
    out: Annotated[Path, Option(help="A new folder for the page, video and commands.")],
    model: ModelOption = None,
    params: Annotated[Path | None, Option(help="A parameter file, as for the launch.")] = None,
    topic: TopicOption = None,
    camera_info: TopicOption = None,
    odom: TopicOption = None,
    imu: TopicOption = None,
    depth: Annotated[str | None, Option(help="The bag's depth topic, or none.")] = None,
    fov: Annotated[float, Option(min=20, max=150, help="Degrees across, if uncalibrated.")] = 69,
    fps: Annotated[float, Option(min=0.01, max=1000, help="For frames without times.")] = 10,
) -> None:
    """Run the model and the planner over a recording, and show each stop and command."""
    import cv2
    from threadpoolctl import threadpool_limits

    from afrda_bringup.commands.replay.bag_depth import NO_DEPTH
    from afrda_bringup.commands.replay.bag_script import BagScript
    from afrda_bringup.commands.replay.cues import FramesOnly, Script
    from afrda_bringup.commands.replay.outputs import PAGE_FILE, TABLE_FILE, VIDEO_FILE, Outputs
    from afrda_bringup.commands.replay.perception import Perception
    from afrda_bringup.commands.replay.player import Player
    from afrda_segmentation import Segmenter
    from afrda_segmentation.parameter_file import read_parameters, without_clock
    from afrda_segmentation.recordings import find_recording

    require_unused(out)
    cv2.setNumThreads(1)  # whole frames go side by side instead
    given = read_parameters(params) if params else {"segmentation": {}, "povnav": {}}
    seeing, planning = given["segmentation"], without_clock(given["povnav"])
    segmenter = Segmenter(model or seeing.get("model") or None, seeing.get("backend", "auto"), 1)
    segmenter.set_navigable(seeing.get("navigable", segmenter.manifest.navigable))
    named_depth = None if depth == NO_DEPTH else depth
    found = find_recording(recording, topic or camera_info or odom or imu or named_depth)
    named = {"image": topic, "camera_info": camera_info, "odom": odom, "imu": imu}
    script: Script = BagScript(found.bags, named, depth) if found.bags else FramesOnly(found, fps)
    if found.bags and (others := found.videos + found.images):
        found.notes.append(f"Left out {len(others)} video(s) and image(s), since there are bags.")
    if "dry_run" in script.parameters:  # a fact of the recorded drive, which no file can change
        planning.pop("dry_run", None)
    player = Player(script, planning, fov)
    perception = Perception(segmenter, player.upside_down, "navigable" in seeing)
    frames = perception.see(progress(script.cues(), "Replaying"))
    with threadpool_limits(1), new_folder(out.absolute()) as folder:
        outputs = Outputs(folder, script.reports)
        outputs.write_frames(map(player.play, frames), segmenter.manifest)
        notes = [*found.notes, *script.notes, *player.notes, *perception.notes]
        print(outputs.finish(f"Replay of {recording.resolve().name}", notes))
    print(f"See {out / PAGE_FILE}, {out / VIDEO_FILE} and {out / TABLE_FILE}")
