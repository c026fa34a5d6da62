"""Django and Jinja templates. `django.py` and `jinja.py` each read their dialect into the one `Outline`."""
