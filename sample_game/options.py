"""The command line."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence

DEFAULT_PORT = 7199


def _between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:,} to {high:,}")
        return int(text)

    return number


def _address(text: str) -> tuple[str, int]:
    host, colon, port = text.rpartition(":")
    if not colon and not text.isdigit():
        return text, DEFAULT_PORT
    return host or "127.0.0.1", _between(1, 65_535)(port)


def parse_options(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m sample_game", description="An arena ruled by gameplay tags."
    )
    add = parser.add_argument
    add("--demo", action="store_true", help="let a bot play")
    add(
        "--headless",
        action="store_true",
        help="no window: print a scripted round and the bot's play",
    )
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same match")
    add(
        "--frames", type=_between(0, 10**9), metavar="N", help="stop after N frames, of 1/60 s each"
    )
    add(
        "--screenshot",
        metavar="FILE",
        help="let the bot play, and save the last frame; needs no display",
    )
    add("--dev", action="store_true", help="read the tag sources, and reload them on save")
    add(
        "--crowd",
        type=_between(0, 100_000),
        default=0,
        metavar="N",
        help="add N fighters who brawl",
    )
    add("--editor", action="store_true", help="as --dev, with the tag editor open")
    network = parser.add_mutually_exclusive_group()
    for name, what in (("--host", "let others watch"), ("--join", "watch a host's match")):
        network.add_argument(
            name,
            nargs="?",
            type=_address,
            const=("127.0.0.1", DEFAULT_PORT),
            metavar="ADDRESS:PORT",
            help=f"{what} (default 127.0.0.1:{DEFAULT_PORT})",
        )
    return parser.parse_args(arguments)
