"""`.moot/dismissed.toml`: its entries, the code that each is tied to, and which of them count in a review."""
