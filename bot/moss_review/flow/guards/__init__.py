"""Finds what decides who may go on.

A *refusal* turns a caller away for who they are: a status of 401 or 403, a permission error, a redirect to the login
page. A *guard* is either a *check*, which is a condition that leads to a refusal, or a name for code that holds one.
A guard's *site* says what it stands before, where one definition registers many things.

    def staff_only(user=Depends(current_user)):           # a named guard, if `current_user` holds a check
        if not user.is_staff:                             # a check
            raise HTTPException(403)                      # its refusal

    app.include_router(ledger, dependencies=[Depends(staff_only)])     # a named guard, at the site {app, ledger}

`finder.py` is the way in. `frameworks/*/guards.py` name the libraries' guards and refusals. What only a spelling
suggests is in `spelling.py`.
"""
