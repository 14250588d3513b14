"""The folder that seats may look into: read, search and list, all through one gate."""

from moot.workspace.files import Kept
from moot.workspace.opening import note_project
from moot.workspace.verbs import OpenEvidence, OpenProject

__all__ = ["Kept", "OpenEvidence", "OpenProject", "note_project"]
