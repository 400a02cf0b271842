"""``python -m benchmarks [SECTION ...] [--seed N]``. Exits with 1 if a floor is missed."""

import argparse
import importlib
import platform
import random
import subprocess
import sys

from .races import IS_COMPILED

SECTIONS = [
    "towers",
    "cards",
    "fight",
    "field",
    "ratios",
    "combat",
    "features",
    "network",
    "overhead",
    "breadth",
    "frames",
    "tools",
    "language_server",
]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: fresh")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    sections = options.sections or SECTIONS
    if len(sections) > 1:  # Each in a process of its own, so that none inherits another's heap.
        command = [sys.executable, "-m", "benchmarks", "--seed", str(options.seed)]
        return max([subprocess.run([*command, section]).returncode for section in sections])
    build = f"{'compiled' if IS_COMPILED else 'pure'} build, Python {platform.python_version()}"
    print(f"\n# {sections[0]}: seed {options.seed}, {build}")
    module = importlib.import_module(f".{sections[0]}", __package__)
    return 0 if module.run(random.Random(options.seed)) else 1


if __name__ == "__main__":
    sys.exit(main())
