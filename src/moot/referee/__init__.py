"""The local entailment model that compares positions."""
