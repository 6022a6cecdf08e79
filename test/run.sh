#!/usr/bin/env bash
# What './run test' runs, inside the pinned environment. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
ruff check .
ruff format --check .
mypy
python -P test/stand_in_robot.py
exec python -P -m pytest "$@"
