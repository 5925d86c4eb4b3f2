"""Python's objects, whatever the framework: what they hold, and putting back what calls change.

Nothing here runs a hook of the user's to look inside an object, other than a pytree's own.
"""
