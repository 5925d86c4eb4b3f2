"""A default check returns whatever the function does, and says where it ran."""

import copy
import ctypes
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import vmapcheck
from vmapcheck._run import isolation

mx = pytest.importorskip("mlx.core")

POSITIONS = {"skip": set(vmapcheck.AXES) - {"positions"}, "profile": "quick"}
HAZARDS = {"empty_batch", "poison", "bad_indices", "masking", "extremes", "singular", "mixtures"}
X = [0.5, -2.0]


def with_rule(before):
    """A negation whose rule first calls this."""

    def function(x):
        negate = mx.custom_function(lambda x: -x)
        negate.vmap(lambda x, axis: (before(), (-x, axis))[1])
        return negate(x)

    return function


def check(function, **options):
    return vmapcheck.check(function, mx.array(X), **POSITIONS | options)


def kinds(result):
    return [failure.kind for failure in result.failures]


def where_it_ran(result):
    return [note for note in result.notes if "this process" in note or "workers" in note]


def crash():
    os.kill(os.getpid(), signal.SIGSEGV)


def test_a_rule_that_crashes_fails_and_the_next_check_passes():
    assert kinds(check(with_rule(crash))) == ["crash"]
    result = check(with_rule(int))
    assert result.ok and not where_it_ran(result)


def test_a_rule_that_exits_fails():
    (failure,) = check(with_rule(lambda: sys.exit(3))).failures
    assert failure.kind == "crash" and "exit(3)" in failure.details


def test_a_function_that_crashes_on_its_example_fails():
    (failure,) = check(lambda x: crash()).failures
    assert failure.kind == "crash" and "example" in failure.details
    assert "signal 11" in failure.details


def test_a_function_that_hangs_on_its_example_fails(monkeypatch):
    monkeypatch.setattr(isolation, "_SECONDS_FOR_FIRST_CALL", 0)
    (failure,) = check(lambda x: time.sleep(600), timeout=0.5).failures
    assert failure.kind == "crash" and "`timeout` allows more" in failure.details


def test_the_limit_on_a_hang_follows_from_the_example(monkeypatch):
    seen = []
    monkeypatch.setattr(isolation, "_estimated_timeout", lambda t: seen.append(t.seconds) or 0.25)

    def function(x):
        if not hasattr(sys, "has_compiled"):
            sys.has_compiled = True
            time.sleep(0.3)
        return with_rule(lambda: time.sleep(600))(x)

    try:
        (failure,) = check(function).failures
    finally:
        vars(sys).pop("has_compiled", None)
    assert seen[0] >= 0.3
    assert failure.headline == "hangs" and "limit of 1 s" in failure.details


@pytest.mark.parametrize(
    ("seconds", "limit", "passed"),
    [(10, 2, None), (10, 0.5, "time"), (100, 2, "time")],
    ids=["kept from a core", "running all along", "asleep"],
)
def test_a_busy_machine_makes_no_hang(seconds, limit, passed):
    run = time.process_time()
    assert isolation._engine.limit_passed(os.getpid(), seconds * run, limit * run) == passed


def test_what_cannot_be_sent_runs_here_without_the_hazards():
    torch = pytest.importorskip("torch")
    lock, seen = threading.Lock(), set()

    def function(x):
        with lock:
            if not torch._C._functorch.is_batchedtensor(x):
                seen.add(bool(x.isfinite().all()))
        return -x

    result = vmapcheck.check(function, torch.tensor(X), profile="quick")
    assert result.ok and seen == {True}
    assert {axis for axis, why in result.left_out.items() if "this process" in why} == HAZARDS
    assert where_it_ran(vmapcheck.check(function, torch.tensor(X), strict=True))
    assert seen == {True, False}
    (note,) = where_it_ran(result)
    assert "lock" in note
    result = vmapcheck.check(function, torch.tensor(X), isolate=False)
    assert seen == {True, False} and not HAZARDS & result.left_out.keys()


def test_a_worker_that_gives_another_result_is_not_trusted():
    here = os.getpid()

    def function(x):
        return x * (1 if os.getpid() == here else 1.001)

    result = check(function)
    assert result.ok and "another result" in where_it_ran(result)[0]
    with pytest.raises(TypeError, match="another result"):
        check(function, isolate=True)


def test_a_function_that_crashes_only_in_a_worker_runs_here():
    torch = pytest.importorskip("torch")
    here = os.getpid()

    def function(x):
        if here not in (os.getpid(), os.getppid()):  # as if it read through an address of ours
            ctypes.string_at(0)
        return -x

    result = vmapcheck.check(function, torch.tensor(X), **POSITIONS)
    assert result.ok and "signal 11" in where_it_ran(result)[0]


@pytest.mark.parametrize("isolate", [None, True])
def test_a_random_function_is_not_taken_for_one_that_cannot_be_sent(isolate):
    result = check(lambda x: x + time.time_ns() % 100_003, isolate=isolate)
    assert kinds(result) == ["nondeterministic"] and not where_it_ran(result)


def test_a_record_of_the_calls_is_kept():
    calls, count = [], 0

    def tally():
        nonlocal count
        count += 1

    assert "made again" in where_it_ran(check(with_rule(lambda: calls.append(1))))[0]
    assert check(with_rule(tally))
    by_default = len(calls)
    assert check(with_rule(lambda: calls.append(1)), isolate=False)
    assert by_default == count == len(calls) - by_default > 0


def test_a_record_is_not_kept_at_the_cost_of_a_crash():
    calls = []

    def before():
        calls.append(1)
        if len(calls) == 3:
            crash()

    assert kinds(check(with_rule(before))) == ["crash"] and not calls


def test_a_comparisons_own_exception_is_raised():
    class OwnError(Exception):
        pass

    def compare(loop, vmap):
        raise OwnError(7)

    with pytest.raises(OwnError) as caught:
        check(mx.negative, compare=compare)
    assert caught.value.args == (7,)


def test_what_is_printed_reaches_the_present_stderr(capsys):
    assert check(mx.negative)
    assert check(with_rule(lambda: print("é from Python") or os.write(2, b"from C\n")))
    out, err = capsys.readouterr()
    assert not out and "é from Python\nfrom C\n" in err


def test_checks_run_in_several_threads_and_outlive_them():
    rules = [int, crash] * 2
    with ThreadPoolExecutor(len(rules)) as threads:
        results = list(threads.map(lambda before: check(with_rule(before)), rules))
    assert list(map(kinds, results)) == [[], ["crash"]] * 2
    assert not where_it_ran(check(mx.negative))


def test_a_function_may_make_a_check_of_its_own():
    def function(x):
        assert not check(lambda y: 1 / 0)
        return -x

    result = vmapcheck.check(function, mx.array(1.0), **POSITIONS)
    assert result.ok and not where_it_ran(result)


def processes_used(tmp_path):
    def function(x):
        (tmp_path / f"{os.getppid()}-{os.getpid()}").touch()
        time.sleep(0.001)
        return -x

    assert vmapcheck.check(function, mx.array(X))
    pairs = [tuple(map(int, file.name.split("-"))) for file in tmp_path.iterdir()]
    for file in tmp_path.iterdir():
        file.unlink()
    return {worker: template for template, worker in pairs if worker != os.getpid()}


def test_workers_stay_from_check_to_check_and_use_the_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation._engine, "usable_cores", lambda: 2)
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    first, second = processes_used(tmp_path), processes_used(tmp_path)
    assert len(first) == 2 and first == second and len(set(first.values())) == 1
    monkeypatch.setenv("PYTEST_XDIST_WORKER", "gw0")
    assert len(processes_used(tmp_path)) == 1


def test_a_template_that_is_killed_is_replaced(tmp_path):
    (template,) = set(processes_used(tmp_path).values())
    os.kill(template, signal.SIGKILL)
    while Path(f"/proc/{template}/stat").read_text().rpartition(")")[2].split()[0] != "Z":
        time.sleep(0.01)
    assert template not in processes_used(tmp_path).values()


def test_a_worker_that_has_grown_is_replaced_between_samples(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_XDIST_WORKER", "gw0")

    def before():
        (tmp_path / str(os.getpid())).touch()
        if len(list(tmp_path.iterdir())) == 1 and not hasattr(sys, "hoard"):
            sys.hoard = b"x" * (1100 << 20)

    assert check(with_rule(before), isolate=True)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("role", ["vmap", "jvp"])
def test_a_custom_function_is_sent_with_each_rule_in_its_role(role):
    negate = mx.custom_function(mx.compile(lambda x: mx.negative(x, stream=stream)))
    stream = mx.default_stream(mx.default_device())
    getattr(negate, role)(lambda first, second: (first, second))
    assert kinds(check(negate, isolate=True)) == ["values"] * (role == "vmap")


def test_a_matrix_that_aborts_mlx_is_not_made_here():
    lock = threading.Lock()
    matrix = mx.array([[2.0, -0.5], [0.25, -3]])
    result = vmapcheck.check(lambda a: mx.linalg.inv(a + lock.locked(), stream=mx.cpu), matrix)
    assert result.ok and "this process" in result.left_out["layouts"]


def test_checks_leave_no_files_open(monkeypatch):
    monkeypatch.setenv("PYTEST_XDIST_WORKER", "gw0")  # or a second worker might be kept
    for before_rule in crash, int, crash:  # these fill the pool of workers that are kept
        check(with_rule(before_rule))
    before = len(os.listdir("/proc/self/fd"))
    for before_rule in int, crash, int, crash:
        check(with_rule(before_rule))
    assert len(os.listdir("/proc/self/fd")) <= before


def test_what_python_adds_to_a_class_is_no_record():
    class Options:
        pass

    options = Options()
    assert not where_it_ran(check(with_rule(lambda: copy.copy(options))))
