"""Saving edits of persistent tags into the files that levels came from."""

from panda_integration.editor.saving.levels import Edit, export_branch, save_edits

__all__ = ["Edit", "export_branch", "save_edits"]
