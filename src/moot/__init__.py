"""Make AI models argue before you act."""
