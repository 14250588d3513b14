"""The kinds of model that can take a seat."""
