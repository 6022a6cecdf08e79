"""The segment command."""

import os
import sys
from pathlib import Path
from typing import Annotated, NamedTuple

import cv2
from typer import Argument, Option

from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.console import ModelOption, progress
from afrda_segmentation.drawing import overlay
from afrda_segmentation.errors import warn
from afrda_segmentation.folders import is_photograph, left_out
from afrda_segmentation.images import IMAGE_SUFFIXES, find_files, read_rgb, write_image
from afrda_segmentation.parallel import in_order, usable_cores

MASK_ENDING, OVERLAY_ENDING = "_mask.png", "_overlay.png"
# A photograph has no repeats worth searching for.
PHOTOGRAPH_PNG = (cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_HUFFMAN_ONLY)


class _Outcome(NamedTuple):
    written: bool
    remark: str


def _images_in(folder: Path, out: Path) -> list[Path]:
    """Leaves out this command's earlier results, and says what else."""
    files = [
        path
        for path in find_files(folder)
        if not (path.is_relative_to(out) and path.name.endswith((MASK_ENDING, OVERLAY_ENDING)))
    ]
    found = [path for path in files if is_photograph(path, folder)]
    for note in left_out(files, found, folder):
        warn(note)
    if not found:
        raise InputError(f"{folder} holds no image ({', '.join(sorted(IMAGE_SUFFIXES))})")
    return found


def output_stems(inputs: list[Path], out: Path) -> dict[Path, Path]:
    """Map each image to where its results go, keeping enough of its path to tell it apart."""
    out, images, folders = out.resolve(), [], []
    for path in (Path(os.path.abspath(given)) for given in inputs):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        images += _images_in(path, out) if path.is_dir() else [path]
        folders.append(path if path.is_dir() else path.parent)
    base = os.path.commonpath(folders)
    full_names = {image: out / image.relative_to(base) for image in images}
    stems = {image: name.with_suffix("") for image, name in full_names.items()}
    return stems if len(set(stems.values())) == len(stems) else full_names


def _segment_file(segmenter: Segmenter, image: Path, mask: Path, tinted: Path) -> _Outcome:
    try:
        rgb = read_rgb(image)
    except (InputError, OSError) as error:
        return _Outcome(False, f"skipped {image.name}: {error}")
    result = segmenter.segment(rgb)
    write_image(mask, result.navigability)
    write_image(tinted, overlay(rgb, result.navigability), PHOTOGRAPH_PNG)
    return _Outcome(True, result.doubt and f"nothing is navigable in {image}: {result.doubt}")


def segment(
    inputs: Annotated[list[Path], Argument(help="Image files, or folders to search.")],
    out: Annotated[Path, Option(help="The folder for masks and overlays.")],
    model: ModelOption = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace earlier results.")] = False,
) -> None:
    """Write a navigability mask (255 navigable, 0 not) and an overlay for each image."""
    targets = {
        image: (Path(f"{stem}{MASK_ENDING}"), Path(f"{stem}{OVERLAY_ENDING}"))
        for image, stem in output_stems(inputs, out).items()
    }
    existing = [path for pair in targets.values() for path in pair if path.exists()]
    if existing and not overwrite:
        raise InputError(f"{existing[0]} exists. Add --overwrite, or choose another --out.")
    cv2.setNumThreads(1)
    cores = usable_cores()
    # TensorRT would build engines for each size.
    segmenter = Segmenter(model, "onnxruntime", threads=max(cores // len(targets), 1))
    print(f"Segmenting with {segmenter.folder}.", file=sys.stderr)
    outcomes = in_order(
        lambda image: _segment_file(segmenter, image, *targets[image]),
        targets,
        2 * cores,  # half of them wait for the disk
    )
    written = 0
    for outcome in progress(outcomes, "Segmenting", len(targets)):
        written += outcome.written
        if outcome.remark:
            print(outcome.remark, file=sys.stderr)
    print(f"Wrote masks and overlays for {written} image(s) to {out}")
    if failures := len(targets) - written:
        raise InputError(f"{failures} of {len(targets)} images could not be read")
