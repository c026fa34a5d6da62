"""Child processes and temporary folders, alike on Linux, macOS and Windows."""
