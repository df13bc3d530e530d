"""The views. They are found before the templates of the report, which they include."""
