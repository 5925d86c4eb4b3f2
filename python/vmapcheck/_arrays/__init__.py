"""Arrays as plain memory: their dtypes, layouts and domains.

Nothing here knows a framework, and memory that the engine lends is never given to a function.
"""
