"""An audit's subjects with a fault of the checker's planted in one, for a worker to import."""

from vmapcheck._audit import _subjects


def _fail(*_):
    raise KeyError("planted")


def in_running_mx_exp(*arguments):
    subjects = _subjects(*arguments)
    next(subject for subject in subjects if subject.name == "mx.exp").run = _fail
    return subjects
