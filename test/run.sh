#!/usr/bin/env bash
# What './run test' runs, inside the pinned environment. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
ruff check .
ruff format --check .
mypy
python -P test/support/stand_in_robot.py
# Many tests wait on other processes, so two at once nearly halve the time.
OMP_NUM_THREADS=1 exec python -P -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder "$@"
