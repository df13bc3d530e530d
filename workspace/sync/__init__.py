"""Bringing what Argilla shows into line with the home: settings, records, vectors and the order of the queue."""
