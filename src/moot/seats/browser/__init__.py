"""ChatGPT and Gemini as seats, through the user's own Chrome."""

from moot.seats.browser.diagnosis import checks, probe
from moot.seats.browser.seat import describe, make_seat

__all__ = ["checks", "describe", "make_seat", "probe"]
