"""Running libFuzzer with the options that follow the target's name on the command line."""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris


def fuzz(function, seeds, expected_error):
    def attempt(data):
        with suppress(expected_error):
            function(data)

    corpus = tempfile.mkdtemp(prefix="fuzz-")
    for number, seed in enumerate(seeds):
        Path(corpus, str(number)).write_bytes(seed)
    options = ["-timeout=5", f"-artifact_prefix={corpus}/", *sys.argv[2:]]
    atheris.Setup([sys.argv[0], corpus, *options], attempt)
    atheris.Fuzz()
