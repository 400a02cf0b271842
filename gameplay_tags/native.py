"""What the compiled build needs of the source. ``hatch_build.py`` makes that build."""

from typing import TYPE_CHECKING

__all__ = ["mypyc_attr"]

if TYPE_CHECKING:
    from mypy_extensions import mypyc_attr
else:  # Only the compiler reads these marks, so a game need not have its library.

    def mypyc_attr(**_):
        return lambda kind: kind
