"""The folder that seats may look into: read, search and list, all through one gate."""

from moot.workspace.opening import Copies, note_project
from moot.workspace.verbs import OpenProject

__all__ = ["Copies", "OpenProject", "note_project"]
