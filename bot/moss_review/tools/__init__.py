"""What reaches outside the repository: scanners, coverage, the test runner, embeddings and the language model."""
