"""The error for a refused authoring step."""

from ..errors import RegistryError


class AuthoringError(RegistryError):
    """A project cannot be read, or an edit or build step was refused. Nothing was changed."""
