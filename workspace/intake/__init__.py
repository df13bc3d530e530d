"""Bringing sources into a dataset's folder. Nothing of it counts until the manifest is saved."""
