"""The segment command."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.console import ModelOption, progress
from afrda_segmentation.drawing import overlay
from afrda_segmentation.errors import warn
from afrda_segmentation.folders import is_photograph, left_out
from afrda_segmentation.images import IMAGE_SUFFIXES, find_files, read_rgb, write_image

MASK_ENDING, OVERLAY_ENDING = "_mask.png", "_overlay.png"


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
    segmenter, failures = None, 0
    for image in progress(targets, "Segmenting"):
        try:
            rgb = read_rgb(image)
        except (InputError, OSError) as error:
            print(f"skipped {image.name}: {error}", file=sys.stderr)
            failures += 1
            continue
        if segmenter is None:  # not before there is something to segment
            segmenter = Segmenter(model, "onnxruntime")  # TensorRT builds engines per size
            print(f"Segmenting with {segmenter.folder}.", file=sys.stderr)
        result = segmenter.segment(rgb)
        if result.doubt:
            print(f"nothing is navigable in {image}: {result.doubt}", file=sys.stderr)
        mask_path, overlay_path = targets[image]
        write_image(mask_path, result.navigability)
        write_image(overlay_path, overlay(rgb, result.navigability))
    print(f"Wrote masks and overlays for {len(targets) - failures} image(s) to {out}")
    if failures:
        raise InputError(f"{failures} of {len(targets)} images could not be read")
