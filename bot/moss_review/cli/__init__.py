"""The command line: thin views of the API."""
