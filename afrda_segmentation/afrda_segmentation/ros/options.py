"""The node's parameters, which the launch and replay check without importing rclpy."""

from typing import Annotated

from pydantic import AfterValidator, Field, StrictBool, StrictInt

from afrda_segmentation.backends import known_backend
from afrda_segmentation.settings import Settings

MAX_THREADS = 256


class SegmentationOptions(Settings):
    model: str = Field("", description="A model folder; empty for the shipped model")
    backend: Annotated[str, AfterValidator(known_backend)] = Field(
        "auto", description="auto, tensorrt or onnxruntime"
    )
    threads: StrictInt = Field(0, ge=0, le=MAX_THREADS, description="0 for one a core, up to four")
    upside_down: StrictBool = Field(False, description="Whether the camera hangs upside down")
    navigable: list[str] | None = Field(None, description="The classes to drive on")
