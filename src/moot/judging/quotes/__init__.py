"""Looks for a model's quote in the text that it claims to quote."""

from moot.judging.quotes.finder import QuoteFinder
from moot.judging.quotes.found import Found
from moot.judging.quotes.substance import says_something

__all__ = ["Found", "QuoteFinder", "says_something"]
