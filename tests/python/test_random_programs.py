"""Random programs of right ops raise no false alarm, and a wrong op in them is still found."""

import json
import re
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


def test_a_wrong_op_is_found_behind_random_others(tmp_path):
    text = re.sub(
        r"%v1: (f\d+)\[.*\]\) \{",
        lambda header: header[0].replace("%v1", "%given") + "\n  %v1 = demo::center(%given)",
        programs(0, COUNT),
    )
    found = failures(text, tmp_path, "--plugin", BUILD / "examples/demo.so", "--profile=quick")
    # The others drop its result, or are blind to a shift, as softmax is.
    assert len({failure["op"] for failure in found if failure["kind"] == "values"}) > 0.7 * COUNT
