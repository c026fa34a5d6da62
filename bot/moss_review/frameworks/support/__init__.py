"""What plug-ins are built from."""
