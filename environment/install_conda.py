"""Install the conda-forge packages listed in a file: install_conda.py SPECS PREFIX."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def main(specs: Path, prefix: Path) -> None:
    wanted = specs.read_text().split()
    records = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    print(f"Installing {len(records)} packages", flush=True)
    await install(records, prefix, execute_link_scripts=True, show_progress=True)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2])))
    os._exit(0)  # rattler's threads can crash a finalising interpreter
