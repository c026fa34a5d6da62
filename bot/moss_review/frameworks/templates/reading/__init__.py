"""What is known of a snapshot's templates. Each class here is made once, by `code.derived`, and works on demand.

folders.py        which file a name such as `shop/cart.html` stands for
outlines.py       what a template says, in its dialect
renderings.py     where Python renders a template; contexts.py says with which variables
variables.py      what a variable of a template holds, through includes and parents
registrations.py  where Python registers a tag, filter or global; callees.py finds the one that a template uses
"""
