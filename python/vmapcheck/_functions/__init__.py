"""A user's function and example, as a function of tensors alone, and what plain calls show of it.

The function only ever gets copies of the example's tensors.
"""
