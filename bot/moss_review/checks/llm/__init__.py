"""One pass of a language model over the change. It runs only with `--llm`."""
