"""``python -m benchmarks [SECTION ...] [--seed N]``. Exits with 1 if a floor is missed."""

import argparse
import importlib
import platform
import random
import sys

SECTIONS = ["ratios", "breadth", "frames", "tools"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: fresh")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    print(f"Seed {options.seed}, Python {platform.python_version()}, {platform.machine()}")
    reached = [
        importlib.import_module(f".{section}", __package__).run(random.Random(options.seed))
        for section in options.sections or SECTIONS
    ]
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
