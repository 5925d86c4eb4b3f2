"""Having the engine check functions, in this process or in fresh interpreters.

A worker gives the verdict that this process would, or the run says what could not be sent.
"""
