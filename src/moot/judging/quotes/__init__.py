"""Looks for a model's quote in the text that it claims to quote."""

from moot.judging.quotes.finder import QuoteFinder
from moot.judging.quotes.found import Found

__all__ = ["Found", "QuoteFinder"]
