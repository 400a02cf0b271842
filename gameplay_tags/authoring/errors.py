"""The errors for a refused authoring step."""

from gameplay_tags.errors import RegistryError


class AuthoringError(RegistryError):
    """A project cannot be read, or an edit or build step was refused. Nothing was changed."""


class StaleEditError(AuthoringError):
    """Someone else changed what the edit was based on."""


class TagInUseError(AuthoringError):
    """A tag has children or uses, so it was not removed."""
