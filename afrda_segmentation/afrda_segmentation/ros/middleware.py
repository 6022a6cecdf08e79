"""Fast DDS settings for large images, used only where the user has none of their own."""

import os
from pathlib import Path

PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
TRANSPORTS_VARIABLE = "FASTDDS_BUILTIN_TRANSPORTS"
LOCAL_PROFILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")


def fast_dds_variables() -> dict[str, str]:
    """Other middlewares ignore them."""
    variables = (*PROFILE_VARIABLES, TRANSPORTS_VARIABLE)
    if any([*map(os.environ.get, variables), *map(os.path.exists, LOCAL_PROFILES)]):
        return {}
    return {PROFILE_VARIABLES[0]: str(Path(__file__).with_name("fast_dds.xml"))}


def offer_fast_dds_profile() -> None:
    """Call before rclpy starts."""
    os.environ.update(fast_dds_variables())
