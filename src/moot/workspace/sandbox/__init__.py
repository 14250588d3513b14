"""Runs seats' scripts on throwaway copies of a project, inside bubblewrap and nowhere else."""

from moot.workspace.sandbox.bubblewrap import why_unusable
from moot.workspace.sandbox.copies import check_size
from moot.workspace.sandbox.scripts import ProjectSandbox

__all__ = ["ProjectSandbox", "check_size", "why_unusable"]
