"""The language server. Import it by name, because it needs the ``lsp`` extra."""

from gameplay_tags.authoring.lsp.server import serve

__all__ = ["serve"]
