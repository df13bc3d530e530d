"""Argilla's database in the home. Only the `server` package imports Argilla itself, which takes seconds."""
