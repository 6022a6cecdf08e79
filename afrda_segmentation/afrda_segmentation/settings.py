"""Strict YAML settings files: recipes and model manifests."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from afrda_segmentation.errors import InputError

MAX_SETTINGS_BYTES = 1_000_000


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def to_yaml(self) -> str:
        values = self.model_dump(mode="json")
        return yaml.safe_dump(values, sort_keys=False, default_flow_style=None, allow_unicode=True)


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML lets the last of two equal keys win silently."""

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


def read_yaml(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise InputError(f"{path}: over the {MAX_SETTINGS_BYTES:,}-byte limit for settings")
    try:
        with path.open("rb") as stream:
            return yaml.load(stream, _UniqueKeyLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error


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
            for problem in error.errors()
        ]
        raise InputError(f"{path}: {'; '.join(problems)}") from error
