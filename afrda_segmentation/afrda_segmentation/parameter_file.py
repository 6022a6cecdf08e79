"""A ROS parameter file, read strictly: ROS ignores a section that matches no node, silently."""

import difflib
import itertools
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from afrda_segmentation import InputError
from afrda_segmentation.ros.options import SegmentationOptions
from afrda_segmentation.settings import read_yaml, validated
from povnav_planner.node_settings import PARAMETERS

NODES = {"segmentation": SegmentationOptions.model_fields.keys(), "povnav": PARAMETERS.keys()}
EVERY_NODES = "use_sim_time"
SECTION = "ros__parameters"
MAX_ENTRIES, MAX_DEPTH = 10_000, 20
EXPONENT_FORM = re.compile(r"[-+]?[\d.]+[eE][-+]?\d+")  # a number to ROS, but text to PyYAML


def _leaves(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict) and len(keys) < MAX_DEPTH:
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, str(key)))
    else:
        yield keys, value


def _value(name: str, value: Any, path: Path) -> Any:
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | int | float) for item in items):
        raise InputError(f"{path}: {name} needs a number, a word or a list of words")
    is_number = isinstance(value, str) and value.count(".") < 2 and EXPONENT_FORM.fullmatch(value)
    return float(value) if is_number else value


def read_parameters(path: Path, namespace: str | None = None) -> dict[str, dict[str, Any]]:
    """Each node's parameters. Without a namespace, the file must be for one robot."""
    leaves = list(itertools.islice(_leaves(read_yaml(path) or {}), MAX_ENTRIES + 1))
    if len(leaves) > MAX_ENTRIES:
        raise InputError(f"{path} is over the limit of {MAX_ENTRIES:,} parameters")
    found: dict[str, dict[str, Any]] = {node: {} for node in NODES}
    owners: dict[tuple[str, str], str] = {}
    for keys, value in leaves:
        if SECTION not in keys[1:]:
            raise InputError(f"{path}: '{'.'.join(keys)}' is not under a node's '{SECTION}:'")
        split = keys.index(SECTION, 1)
        scope, _, node = "/".join(key.strip("/") for key in keys[:split]).rpartition("/")
        if node not in NODES and (meant := difflib.get_close_matches(node, NODES, cutoff=0.8)):
            raise InputError(f"{path}: there is no node '{node}'. Is it '{meant[0]}'?")
        name = ".".join(keys[split + 1 :])
        if name and (namespace is None or fnmatchcase(namespace, scope or "*")):
            matches = [one for one in NODES if fnmatchcase(one, node)]
            takers = [one for one in matches if name in NODES[one] or name == EVERY_NODES]
            if matches and not takers:
                raise InputError(f"{path}: unknown parameter {name} under {node}")
            for match in takers:
                owner = f"{scope}/{node}"
                if name in found[match] and (namespace is None or owners[match, name] == owner):
                    raise InputError(f"{path}: {match}'s {name} is given twice")
                found[match][name], owners[match, name] = _value(name, value, path), owner
    if not any(found.values()):
        where = f" in /{namespace}" if namespace else ""
        raise InputError(f"{path} sets no parameter of {' or '.join(NODES)}{where}")
    validated(without_clock(found["segmentation"]), SegmentationOptions, path)
    return found


def without_clock(parameters: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if name != EVERY_NODES}
