"""Figures about a dataset and its voters, each with a 95% interval. Too few votes gives nothing, not a number."""
