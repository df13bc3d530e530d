"""Annotate and clean datasets in Argilla. The Python interface is `workspace.api`."""
