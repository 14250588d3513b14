"""The command line: calls the API, renders events and results."""
