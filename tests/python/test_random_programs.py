"""Random programs of right ops raise no false alarm."""

import json
import subprocess
from pathlib import Path

import pytest

from random_programs import programs

BUILD = Path(__file__).parents[2] / "build"
COUNT = 400


def failures(text, folder, *options):
    (folder / "random.vc").write_text(text)
    command = [BUILD / "vmapcheck", "verify", "random.vc", "--json", *options]
    report = json.loads(
        subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
    )
    assert report["ops"] == COUNT
    return report["failures"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_right_programs_fail_only_for_want_of_values(seed, tmp_path):
    found = failures(programs(seed * COUNT, COUNT), tmp_path, f"--seed={seed}")
    assert [failure["id"] for failure in found if failure["kind"] != "unverified"] == []
    # Such as the logarithm of a log_softmax, which is NaN throughout.
    assert len(found) < COUNT / 15
