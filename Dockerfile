# This has never been built. docs/install.md gives the flags to run it with.
FROM ros:jazzy-ros-base

RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv ros-jazzy-nav2-msgs ros-jazzy-tf2-msgs \
    && rm -rf /var/lib/apt/lists/*

# Fast DDS's shared memory works only between processes of one user id, so match the host's.
ARG UID=1000
RUN useradd --create-home --non-unique --uid "$UID" robot
USER robot
WORKDIR /home/robot

COPY --chown=robot . source
# This also makes forest-large, whose encoder it downloads. Without the hub it only warns.
RUN bash -c 'source /opt/ros/jazzy/setup.bash && PIP_NO_CACHE_DIR=1 source/install.sh --tensorrt /home/robot/afrda' \
    && rm -rf afrda/downloads \
    && mkdir -p .cache/afrda afrda_bags

ENV HOME=/home/robot NVIDIA_DRIVER_CAPABILITIES=compute,utility
STOPSIGNAL SIGINT
ENTRYPOINT ["bash", "-c", "source /home/robot/afrda/setup.bash && exec \"$@\"", "afrda"]
CMD ["ros2", "launch", "afrda_bringup", "husky_forest.launch.py", "--show-args"]
