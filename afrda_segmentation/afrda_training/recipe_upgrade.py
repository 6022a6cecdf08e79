"""Reading a recipe of format 1, whether from a file, a run's folder or a checkpoint."""

from typing import Any

from afrda_segmentation.migration import migrated

DROPPED = ["speck_threshold", "consensus"]
MERGED_INTO_PASTING = ("strays", "logs")
VIEWS_WITHOUT_AUGMENTATION = 1000


def _with_pasting(stage: dict[str, Any]) -> dict[str, Any]:
    older = {key: stage[key] for key in MERGED_INTO_PASTING if key in stage}
    if not older or not all(isinstance(one, dict | None) for one in older.values()):
        return stage
    pasting: dict[str, Any] = {}
    for one in filter(None, older.values()):
        pasting = one | pasting
    merged: dict[str, Any] = {"pasting": pasting or None}
    if pasting and stage.get("augment") is False:  # a frame then always got the same things
        merged["distinct_views"] = VIEWS_WITHOUT_AUGMENTATION
    return merged | {key: stage[key] for key in stage if key not in older}


def upgraded(values: Any, source: object) -> Any:
    """What is no recipe at all passes unchanged, to be refused by name later."""
    if not isinstance(values, dict) or values.get("format_version", 1) != 1:
        return values
    values = _with_pasting(values)
    if isinstance(values.get("teacher"), dict):
        values = values | {"teacher": _with_pasting(values["teacher"])}
    if values.get("consensus") == {}:  # which switched it on
        values = values | {"consensus": True}
    return migrated(values, DROPPED, 2, source)
