"""The program that an isolated worker runs."""

import faulthandler
import os
import sys
from pathlib import Path

from . import _engine, _job

if __name__ == "__main__":
    folder, supervisor, board, results, seat = sys.argv[1:]
    _engine.bind_to_supervisor(int(supervisor))
    faulthandler.disable()
    status = _job.serve(Path(folder), int(board), int(results), int(seat))
    sys.stdout.flush()
    os._exit(status)  # a framework's own shutdown can take seconds
