"""The client for a language model behind an OpenAI-compatible endpoint."""
