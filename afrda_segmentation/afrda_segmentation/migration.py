"""Bringing stored settings up to a newer format."""

import copy
import logging
from collections.abc import Iterable, Mapping
from typing import Any


def migrated(
    values: Mapping[str, Any], dropped: Iterable[str], version: int, source: object
) -> dict[str, Any]:
    """A copy at `version`, less the `dropped` keys, which are dotted, as in 'network.encoder'.

    One warning names `source` and the keys that had any effect: not null, zero, false or empty.
    """
    result, felt = {**values, "format_version": version}, []
    for key in dropped:
        *parents, name = key.split(".")
        holder: Any = result
        for parent in parents:
            inner = holder.get(parent)
            if not isinstance(inner, dict):
                break
            holder[parent] = holder = copy.copy(inner)  # no deep copy: a checkpoint holds tensors
        else:
            if holder.pop(name, None):
                felt.append(key)
    if felt:
        logging.getLogger(__name__).warning(
            "%s is in an older format. Dropped, since version %d has no such setting: %s",
            source,
            version,
            ", ".join(felt),
        )
    return result
