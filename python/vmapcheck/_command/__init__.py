"""What the subcommands of `python -m vmapcheck` share."""

OK, FOUND, CANNOT_RUN = range(3)  # the exit status


class CannotRunError(Exception):
    """Its text is all that the user needs, so it is shown with no traceback."""
