"""The program that an isolated worker runs."""

import faulthandler
import os
import sys

from .. import _engine
from . import runner

if __name__ == "__main__":
    supervisor, *ticket = map(int, sys.argv[1:])
    _engine.bind_to_supervisor(supervisor)
    faulthandler.disable()
    status = runner.serve(*ticket)
    sys.stdout.flush()
    os._exit(status)  # a framework's own shutdown can take seconds
