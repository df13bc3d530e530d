"""What tests and benchmarks share: real servers, a browser, simulated annotators and made-up inputs."""
