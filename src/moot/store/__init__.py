"""Where runs and their turns are kept."""
