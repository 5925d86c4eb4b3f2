"""Running one failing case again by its id."""

import os

import pytest

import vmapcheck
from faulty import check
from rules import FRAMEWORKS, arrays_of, example, with_rule


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_failure_replays_with_its_script_and_passes_once_mended(framework):
    pytest.importorskip(FRAMEWORKS[framework])
    xp = arrays_of(framework)

    def doubled(factor, **options):
        op = with_rule(xp, lambda x: 2 * x, lambda dims, x: (factor * x, dims[0]))
        return vmapcheck.check(op, example(xp, 3), profile="quick", **options)

    (found,) = doubled(3, isolate=False).failures
    assert f"check(..., replay={found.id!r})" in str(found)
    replayed = doubled(3, replay=found.id)
    (again,) = replayed.failures
    assert (replayed.cases, again.id, again.op, again.script) == (
        1,
        found.id,
        found.op,
        found.script,
    )
    mended = doubled(2, replay=found.id)
    assert mended.ok and (mended.cases, mended.compared) == (1, 1)


def test_the_case_runs_in_this_process():
    torch = pytest.importorskip("torch")
    seen = set()

    def noted(x):
        seen.add(os.getpid())
        return x

    vmapcheck.assert_batches(noted, torch.ones(3), replay="noted/f32/s0/in=0/b=2")
    assert seen == {os.getpid()}


def test_an_id_leads_to_its_derivative_and_example():
    torch = pytest.importorskip("torch")
    case = "vjp of vmap of double on examples[0]/f32/s0/in=0,-/b=2"
    (failure,) = check("detached", examples=[(torch.ones(2),)], replay=case).failures
    assert failure.function == "vjp of vmap of double on examples[0]"


def test_a_replay_is_neither_expected_nor_a_judge_of_entries(tmp_path):
    pytest.importorskip("torch")
    (path := tmp_path / "known.txt").write_text("xfail('double')")
    assert check("values", expect=path, replay="double/f32/s0/in=0/b=2").failures
    passing = check("", expect=path, replay="double/f32/s0/in=0/b=2")
    assert vmapcheck.Report([passing], expect=path).entries[0].standing == "unjudged"


@pytest.mark.parametrize(
    ("options", "error", "complaint"),
    [
        ({"replay": "other/f32/s0/in=0/b=2"}, ValueError, "it is of 'other'"),
        ({"replay": ""}, ValueError, "it should begin like double/f32/s0/"),
        ({"replay": "double/f32/s0/in=7/b=2"}, ValueError, "an in-dim is out of range"),
        ({"replay": "double/f32/s9/in=0/b=2"}, ValueError, "has no sample 9"),
        ({"replay": 0}, TypeError, "replay is the id of a failure"),
        ({"replay": "double/f32/s0/in=0/b=2", "isolate": True}, ValueError, "in this process"),
    ],
)
def test_what_cannot_be_replayed_says_why(options, error, complaint):
    pytest.importorskip("torch")
    with pytest.raises(error, match=complaint):
        check("", **options)
