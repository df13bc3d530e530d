"""Our speed beside stock Argilla's, in one run. docs/performance.md has the method and the figures."""
