"""Runs seats' scripts on throwaway copies of a project, inside bubblewrap and nowhere else.

Start at `scripts`. It makes a `site` once, from `copies`, `tools` and `imports`, and hands each script to
`process`, which runs it within the walls of `bubblewrap`.
"""

from moot.workspace.sandbox.bubblewrap import why_unusable
from moot.workspace.sandbox.copies import check_size
from moot.workspace.sandbox.scripts import ProjectSandbox

__all__ = ["ProjectSandbox", "check_size", "why_unusable"]
