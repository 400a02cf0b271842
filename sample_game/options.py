"""The command line."""

import argparse
from collections.abc import Callable, Sequence

_LOOPBACK, _PORT = "127.0.0.1", 7199


def _between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:,} to {high:,}")
        return int(text)

    return number


def _address(text: str) -> tuple[str, int]:
    host, colon, port = text.rpartition(":")
    if not colon and not text.isdigit():
        return text, _PORT
    return host or _LOOPBACK, _between(1, 65_535)(port)


def parse_options(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m sample_game", description="An arena ruled by tags.")
    add, add_one_of = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("--demo", action="store_true", help="let a bot play")
    add("--headless", action="store_true", help="no window: print the bot's play")
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same match")
    add("--frames", type=_between(0, 10**9), metavar="N", help="stop after N frames, 60 a second")
    add("--screenshot", metavar="FILE", help="save the bot's last frame; needs no display")
    add("--dev", action="store_true", help="reload the tags and the rules when they are saved")
    add("--crowd", type=_between(0, 100_000), default=0, metavar="N", help="add N who brawl")
    add("--editor", action="store_true", help="as --dev, with the tag editor open")
    add("--password", help="of a shared match; a host needs one unless it is on 127.0.0.1")
    here = _LOOPBACK, _PORT
    for name, what in (("--host", "let others join"), ("--join", "play a second hero")):
        about = f"{what} (default {_LOOPBACK}:{_PORT})"
        add_one_of(name, nargs="?", type=_address, const=here, metavar="ADDRESS:PORT", help=about)
    return parser.parse_args(arguments)
