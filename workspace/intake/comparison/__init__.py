"""A benchmark and files of models' answers, as a source of battles."""
