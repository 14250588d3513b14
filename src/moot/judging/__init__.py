"""Pure functions that read replies and keep the score."""
