"""The limits that every reader and writer enforces. docs/formats.md lists them for users."""

from typing import Final

MAX_NAME_LENGTH: Final = 255
MAX_SEGMENTS: Final = 32
MAX_DESCRIPTION_UNITS: Final = 4096
MAX_TAGS: Final = 65_535
MAX_ATTEMPTS: Final = 2 * MAX_TAGS
MAX_REDIRECTS: Final = 4096
MAX_PROBLEMS: Final = 128
"""How many problems one error lists."""

MAX_QUERY_DEPTH: Final = 32
MAX_QUERY_NODES: Final = 1024
MAX_QUERY_TAGS: Final = 4096

MAX_SOURCE_BYTES: Final = 8 * 2**20
"""The size of the largest tag source or rule file."""
MAX_SOURCE_FILES: Final = 256
MAX_BAKED_BYTES: Final = 32 * 2**20
"""The size of the largest baked file."""
MAX_PACKET_BYTES: Final = 2**20

MAX_COUNT: Final = 2**31 - 1
MAX_DEFERRED: Final = 100_000

MAX_FORMULA_LENGTH: Final = 1000
MAX_FORMULA_DEPTH: Final = 64
MAX_DICE: Final = 1000
MAX_STACKS: Final = 1_000_000
