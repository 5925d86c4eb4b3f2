"""Known failures for `check`, and reports of several results."""

import json
import pickle
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import vmapcheck
from faulty import check, faulty

torch = pytest.importorskip("torch")


@pytest.fixture
def known(tmp_path):
    def write(*lines):
        (path := tmp_path / "known.txt").write_text("".join(f"{line}\n" for line in lines))
        return path

    return write


def kinds(failures):
    return sorted((failure.kind, failure.axes[0]) for failure in failures)


@pytest.mark.parametrize("isolate", [False, True])
def test_an_expected_failure_passes_and_is_named(known, isolate):
    path = known("", "xfail('double', reason='soon')")
    result = check("values", expect=path, isolate=isolate)
    assert result.ok and not result.failures and kinds(result.expected) == [("values", "positions")]
    assert result.expected[0].entry == result.entries[0] and result.entries[0].standing == "used"
    assert f"by {path}:2: xfail('double') (soon)" in str(result)


@pytest.mark.parametrize(
    ("faults", "entry", "left"),
    [
        ("values empty", "kind='values'", ("error mismatch", "empty_batch")),
        ("values empty", "axes=['empty_batch']", ("values", "positions")),
        ("values empty", "kind='error mismatch'", ("values", "positions")),
        ("values one_lane", "kind='values'", ("dtype", "batch_sizes")),
        ("empty one_lane", "kind='raises', axes='empty_batch'", ("dtype", "batch_sizes")),
    ],
)
def test_one_known_failure_hides_no_other(known, faults, entry, left):
    result = check(faults, expect=known(f"xfail('double', {entry})"))
    assert kinds(result.failures) == [left] and result.expected and not result.stale


def test_a_mended_failure_is_stale_while_another_stays(known):
    path = known(
        "xfail('double', kind='raises')", "xfail('double', kind='dtype')", "xfail('other')"
    )
    result = check("empty", expect=path)
    assert [entry.standing for entry in result.entries] == ["used", "stale", "unjudged"]
    assert not result.ok and not result.failures
    with pytest.raises(AssertionError, match="no case failed in that way; delete line 2"):
        vmapcheck.assert_batches(faulty("empty"), torch.ones(3), expect=path, profile="quick")


def test_an_entry_for_an_axis_that_is_left_out_is_not_judged(known):
    path = known("xfail('double', axes=['empty_batch'])")
    assert check("", expect=path).stale
    assert check("empty", expect=path, skip="empty_batch").entries[0].standing == "unjudged"


def test_a_warning_neither_keeps_an_entry_nor_asks_for_one(known):
    def flat(x):
        return x.reshape(-1)

    options = {"profile": "quick", "isolate": False}
    result = vmapcheck.check(flat, torch.ones(2, 3), expect=known("xfail('flat')"), **options)
    assert result.warnings and result.stale and not result.expected
    report = vmapcheck.Report([vmapcheck.check(flat, torch.ones(2, 3), **options)])
    assert report.ok and not report.suggestions and "warning    flat" in str(report)
    assert vmapcheck.check(
        flat, torch.ones(2, 3), expect=known("xfail('flat')"), strict=True, **options
    )


def test_a_skip_keeps_a_crash_from_running(known):
    result = check("crash", expect=known("skip('double', axes=['empty_batch'])"))
    assert result.ok and result.compared and result.left_out["empty_batch"] == "an entry skips it"
    result = check("crash", expect=known("skip('double')"))
    assert result.ok and result.cases == 0 and str(result).startswith("SKIPPED double")
    assert not vmapcheck.Report([result]).ok


def test_an_entry_covers_further_examples_and_derivatives(known):
    options = {"examples": [(torch.ones(2, 2),)], "grad": True}
    assert {f.function for f in check("detached", **options).failures} >= {"vjp of vmap of double"}
    assert check("detached", expect=known("xfail('double')"), **options)
    assert not check("values detached", expect=known("xfail('vjp of vmap of double')"), **options)


@pytest.mark.parametrize(
    ("faults", "options", "suggested"),
    [
        ("empty", {}, "xfail('double', kind='raises', axes=['empty_batch']),"),
        ("values one_lane", {}, "xfail('double', kind='dtype'),"),
        ("values", {"grad": True}, "xfail('double', kind=['values', 'shape', 'raises']),"),
        ("detached", {"grad": True}, "xfail('vjp of vmap of double', kind="),
        ("lone", {"isolate": True}, "xfail('double', kind='crash', axes=['batch_sizes']),"),
        ("crash", {"isolate": True}, "skip('double', axes=['empty_batch']),"),
    ],
)
def test_suggestions_turn_a_check_green(known, faults, options, suggested):
    red = check(faults, **options)
    report = vmapcheck.Report([red])
    assert not report.ok and suggested in report.suggestions
    path = known(report.suggestions)
    green = check(faults, expect=path, **options)
    assert green.ok, green
    assert vmapcheck.Report([green]).ok and vmapcheck.Report([red], expect=path).ok


def test_a_heading_names_a_derivative(known):
    path = known(
        "# vjpvmap", "xfail('double')", "# vmapvjp", "xfail('double')", "# grad", "skip('double')"
    )
    result = check("detached", grad=True, expect=path)
    assert [entry.standing for entry in result.entries] == ["used", "stale", "unjudged"]
    assert [failure.function for failure in result.expected] == ["vjp of vmap of double"]


def test_a_skip_covers_every_derivative(known):
    result = check("values", grad=True, expect=known("skip('double')"))
    assert result.ok and result.compared == 0


def test_an_entry_is_stale_only_if_no_result_meets_it(known):
    path = known("xfail('double', kind='raises')")
    right, wrong = check("", expect=path), check("empty", expect=path)
    assert right.stale and vmapcheck.Report([right, right]).stale
    assert vmapcheck.Report([right, wrong], expect=path).ok


def test_results_of_other_files_need_one_to_judge_them(known):
    results = [check("", expect=known(f"xfail('{name}')")) for name in "ab"]
    with pytest.raises(ValueError, match="ran with other expectations"):
        vmapcheck.Report(results)
    assert vmapcheck.Report(results, expect=known()).ok


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("xfail('f', kind='value')", "known.txt:1: unknown kind 'value'; nearest: values"),
        ("xfail('f', axes=['empty'])", "unknown axis 'empty'"),
        ("skip('f', kind='crash')", "a skip runs no case"),
    ],
)
def test_a_mistake_in_the_file_is_raised_before_any_call(known, entry, complaint):
    with pytest.raises(ValueError, match=complaint):
        vmapcheck.check(pytest.fail, torch.ones(3), expect=known(entry))


def test_a_result_is_reported_without_its_framework(known):
    result = check("values empty", expect=known("xfail('double', kind='raises')"))
    program = (
        "import pickle, sys, vmapcheck; sys.modules['torch'] = None; "
        "result = pickle.load(sys.stdin.buffer); "
        "print(result, vmapcheck.Report([result]).suggestions)"
    )
    said = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(result))
    assert said.decode().startswith(f"{result} # vmap_exhaustive\nxfail('double', kind=")


def test_a_report_writes_each_result_under_a_name_of_its_own(tmp_path):
    report = vmapcheck.Report([check(""), check("values"), check("empty")])
    report.write_junit(tmp_path / "r.xml")
    cases = ElementTree.parse(tmp_path / "r.xml").iter("testcase")
    assert [(case.get("name"), [x.get("type") for x in case]) for case in cases] == [
        ("double", []),
        ("double on call 2", ["values"]),
        ("double on call 3", ["raises"]),
    ]
    report.write_html(tmp_path / "r.html")
    assert "2 of 3 ops failed" in (tmp_path / "r.html").read_text()
    report.write_results(tmp_path / "r.jsonl")
    lines = map(json.loads, (tmp_path / "r.jsonl").read_text().splitlines())
    assert [line["type"] for line in lines].count("header") == 1


def test_a_report_replaces_neither_its_expectations_nor_results(known, tmp_path):
    path = known("xfail('other')")
    report = vmapcheck.Report([check("")], expect=path)
    report.write_results(tmp_path / "r.jsonl")
    with pytest.raises(ValueError, match="name the same file"):
        report.write_html(path)
    with pytest.raises(ValueError, match="has the results of a run"):
        report.write_junit(tmp_path / "r.jsonl")
    with pytest.raises(OSError, match="cannot write"):
        report.write_html(tmp_path / "none" / "r.html")
    assert path.read_text() == "xfail('other')\n"
