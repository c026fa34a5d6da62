"""Code that the change wrote, or left behind, and that fails when it runs."""
