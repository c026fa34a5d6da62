"""New code that breaks a habit of its neighbours."""
