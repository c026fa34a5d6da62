"""All that we know of each framework, as plug-ins that match qualified names."""
