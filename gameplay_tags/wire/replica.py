"""The other end's tags on a local container."""

from __future__ import annotations

from gameplay_tags.containers import read_counts
from gameplay_tags.counts import Change, TagCountContainer, hold_counts
from gameplay_tags.errors import GameplayTagError, ReentrancyError, WireError
from gameplay_tags.wire.packets import CompactCodec, decode


class Replica:
    """Applies a peer's tag packets to a local container, as one grant. Other grants are kept.

    Args:
        counts: The local container.
        codec: What ``agree`` gave, to read compact packets too.
        replace_plain: Whether each packet also clears the container's plain counts.
    """

    def __init__(
        self,
        counts: TagCountContainer,
        codec: CompactCodec | None = None,
        *,
        replace_plain: bool = False,
    ) -> None:
        self._replace_plain = replace_plain
        self._decode = decode if codec is None else codec.decode
        self._grant = counts.grant((), source="server")

    def apply(self, packet: bytes) -> None:
        """Apply a packet's counts, as one change. A bad packet changes nothing."""
        counts = self._decode(packet)
        try:
            hold_counts(self._grant, Change(read_counts(counts)), self._replace_plain)
        except ReentrancyError:
            raise
        except GameplayTagError as error:
            raise WireError(f"The packet cannot be applied: {error}") from error

    def close(self) -> None:
        """Take the replicated tags off the container."""
        self._grant.release()
