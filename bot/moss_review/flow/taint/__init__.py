"""Follows a client's data to the calls where it does harm, by interpreting functions on abstract values.

A *taint* is one input that may be in a value, with the *hazards* that it still carries. A *sink* is a call that acts
on an argument. A *check* clears an input of a hazard for as long as control stays on the paths that passed it.

    name = request.args["name"]       # a taint with every hazard
    if name not in REPORTS:           # false from here on, which is a check of every hazard
        name = shlex.quote(name)      # on this path, only the hazard of a command is removed
    os.system("show " + name)         # a sink of commands, which neither path reaches with that hazard

A *study* interprets one function, and enters those to which it passes its inputs. `tracer.py` is the way in.
`frameworks/*/taint.py` name the requests, sinks and sanitisers, and `frameworks/*/_views.py` say what a view is
passed. `sources.py`, `results.py` and `formatting.py` know Python, and `javascript.py` JavaScript;
the rest works on the tree that all languages share.
"""
