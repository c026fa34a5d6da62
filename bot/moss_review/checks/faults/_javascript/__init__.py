"""The finders behind `checks/faults/javascript.py`."""
