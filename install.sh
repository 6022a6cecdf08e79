#!/usr/bin/env bash
# Installs over a sourced ROS 2 Jazzy, into one folder, and changes nothing outside it.
set -euo pipefail

usage="usage: install.sh [--tensorrt] [--train] [FOLDER]   (default: ~/afrda)"
source_folder=$(dirname "$(realpath "$0")")
prefix=$HOME/afrda
extras=colcon
for argument in "$@"; do
  case $argument in
    --tensorrt | --train) extras+=",${argument#--}" ;;
    -h | --help) echo "$usage" && exit 0 ;;
    -*) echo "$usage" >&2 && exit 2 ;;
    *) prefix=$(realpath -m "$argument") ;;
  esac
done

fail() {
  echo "error: $*" >&2
  exit 1
}

python=${ROS_PYTHON:-/usr/bin/python3}
"$python" -c 'import rclpy' 2>/dev/null ||
  fail "$python cannot import rclpy. First run: source /opt/ros/jazzy/setup.bash"
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
  fail "Python 3.11 or later is needed, as Jazzy has. Elsewhere, see docs/install.md."
"$python" -c 'import nav2_msgs, tf2_msgs' 2>/dev/null ||
  fail "Messages are missing. Run: sudo apt install ros-jazzy-nav2-msgs ros-jazzy-tf2-msgs"
[[ $prefix != *[[:space:]]* ]] || fail "ROS cannot start nodes from '$prefix': it has a space."
marker=$prefix/.afrda-install
[[ -e $marker || -z $(ls -A "$prefix" 2>/dev/null) ]] ||
  fail "$prefix is not empty. Name another folder: $usage"
mkdir -p "$prefix"
touch "$marker" "$prefix/COLCON_IGNORE"

"$python" -m venv --system-site-packages "$prefix/venv" ||
  fail "Python cannot make a virtual environment. Run: sudo apt install python3-venv"
python_here=$prefix/venv/bin/python
# ROS's own binaries are built against its NumPy, so that version stays.
numpy=$("$python" -c 'import numpy; print(numpy.__version__)')
"$python_here" -m pip install "afrda[$extras] @ $("$python" -c \
  'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$source_folder")" "numpy==$numpy"
"$python_here" -m pip uninstall --yes --quiet afrda # its libraries stay, and colcon installs it

# Nodes run on the interpreter that ran colcon.
rm -rf "$prefix/build" "$prefix/install"
(cd "$prefix" && "$python_here" -m colcon build --base-paths "$source_folder"/{afrda_*,povnav_*})
mkdir -p "$prefix/bin"
ln -sf ../install/afrda_bringup/lib/afrda_bringup/afrda "$prefix/bin/afrda"
printf 'source %q\nexport PATH=%q:$PATH\n' "$prefix/install/setup.bash" "$prefix/bin" >"$prefix/setup.bash"

# What was downloaded stays in the install, for its next update.
if [[ $extras == *tensorrt* ]] && ! HF_HOME=${HF_HOME:-$prefix/downloads} \
  bash -c 'source "$0" && afrda export forest-large' "$prefix/setup.bash"; then
  echo "warning: forest-large was not made, for the reason above. Unless an earlier install made it,"
  echo "forest-small will be used. To add it later, run: afrda export forest-large"
fi >&2
echo "Installed. In each new shell, run: source $prefix/setup.bash"
