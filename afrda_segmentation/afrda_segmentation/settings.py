"""Strict YAML settings files: recipes and model manifests."""

import itertools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from afrda_segmentation.errors import InputError

MAX_SETTINGS_BYTES = 1_000_000
MAX_REPEATED = 200_000  # characters that a file's aliases may stand for
MOST_PROBLEMS = 20


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def to_yaml(self) -> str:
        values = self.model_dump(mode="json")
        return yaml.safe_dump(values, sort_keys=False, default_flow_style=None, allow_unicode=True)


def _repeated_size(node: yaml.Node, sizes: dict[yaml.Node, float]) -> float:
    """What aliases add to the text, each measured once. `sizes` gathers whole sizes."""
    if node in sizes:
        return sizes[node]
    if isinstance(node, yaml.ScalarNode):
        sizes[node] = len(node.value) + 1
        return 0
    sizes[node] = math.inf  # should it hold itself
    parts = [*itertools.chain(*node.value)] if isinstance(node, yaml.MappingNode) else node.value
    repeated = sum(_repeated_size(part, sizes) for part in parts)
    sizes[node] = 1 + sum(sizes[part] for part in parts)
    return repeated


class _StrictLoader(yaml.SafeLoader):
    """PyYAML lets the last of two equal keys win silently, and aliases multiply without end."""

    def construct_document(self, node: yaml.Node) -> Any:
        if _repeated_size(node, {}) > MAX_REPEATED:
            raise InputError(f"its aliases expand past the limit of {MAX_REPEATED:,} characters")
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


SettingsT = TypeVar("SettingsT", bound=Settings)


def _overridden(values: Any, keys: list[str], value: object) -> Any:
    if not keys:
        return value
    if isinstance(values, list) and keys[0] in map(str, range(len(values))):
        index = int(keys[0])
        return [*values[:index], _overridden(values[index], keys[1:], value), *values[index + 1 :]]
    values = values if isinstance(values, dict) else {}
    return {**values, keys[0]: _overridden(values.get(keys[0]), keys[1:], value)}


def parse_yaml(text: str | BinaryIO, name: object) -> Any:
    try:
        return yaml.load(text, _StrictLoader)
    except InputError as error:
        raise InputError(f"{name} is refused: {error}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{name} is not valid YAML: {error}") from error


def read_yaml(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise InputError(f"{path}: over the {MAX_SETTINGS_BYTES:,}-byte limit for settings")
    with path.open("rb") as stream:
        return parse_yaml(stream, path)


def read_settings(path: Path, kind: type[SettingsT]) -> SettingsT:
    return validated(read_yaml(path), kind, path)


def validated(
    values: Any, kind: type[SettingsT], path: Path, overrides: Mapping[str, object] | None = None
) -> SettingsT:
    """`overrides` replace the file's values, by dotted keys such as 'network.encoder'."""
    for key, value in (overrides or {}).items():
        values = _overridden(values, key.split("."), value)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'top level'}: "
            + (
                "unknown key"
                if problem["type"] == "extra_forbidden"
                else problem["msg"].removeprefix("Value error, ")
            )
            for problem in error.errors()[:MOST_PROBLEMS]
        ]
        raise InputError(f"{path}: {'; '.join(problems)}") from error
