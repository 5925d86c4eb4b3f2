"""What it means to run each kind of fenced block. docs/contributing.md has the table."""

import doctest
import re
import shutil
from pathlib import Path

import pytest

from pages import ROOT
from shell import HERE, Command, commands_of, has_the_form, is_excerpt, run_commands

COMPILE = "cc -Wall -Werror -I include"
LINK = '-L build -lvmapcheck -Wl,-rpath,"$CHECKOUT/build"'


def run_shell(block, _):
    run_commands(commands_of(block), has_the_form if "timed" in block.options else is_excerpt)


def run_statements(block, _):
    Path("statements.inc").write_text(block.text)
    build = f'{COMPILE} -Wno-unused-variable -I . -x c "{HERE}/frame.inc" {LINK} -o statements'
    run_commands([Command(build), Command("./statements")])


def run_python(block, names):
    exec(compile(block.text, block.place, "exec"), names)


def run_doctest(block, names):
    test = doctest.DocTestParser().get_doctest(block.text, names, block.place, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(test)
    assert attempted and not failed


def run_workflow(block, _):
    """The jobs of GitHub Actions run in order in one folder, so they need no artifacts."""
    for job in pytest.importorskip("yaml").safe_load(block.text)["jobs"].values():
        shards = job.get("strategy", {}).get("matrix", {}).get("shard", [None])
        for shard in shards:
            values = {"matrix.shard": shard, "strategy.job-total": len(shards)}
            for script in (step["run"] for step in job["steps"] if "run" in step):
                for name, value in values.items():
                    script = script.replace(f"${{{{ {name} }}}}", str(value))
                run_commands([Command(script)])


def check_grammar(block, _):
    """A grammar cannot run. It must define each symbol that it uses, and use each but the first."""
    symbols = re.findall(r"(?<![\w-])[a-z][a-z-]*", re.sub(r"\".*?\"|'.*?'", "", block.text))
    rules = re.findall(r"^[a-z]+", block.text, re.MULTILINE)
    assert set(symbols) == {*rules, *block.options["tokens"].split(",")}
    assert all(symbols.count(rule) > 1 for rule in rules[1:])


RUNNERS = {
    "sh": run_shell,
    "console": run_shell,
    "c": run_statements,
    "python": run_python,
    "pycon": run_doctest,
    "yaml": run_workflow,
    "ebnf": check_grammar,
}


def patched(text, diff):
    old, new = (
        "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] != other)
        for other in "+-"
    )
    assert old in text, "the diff does not apply"
    return text.replace(old, new)


def save(block, later_blocks):
    path = Path(block.options["file"])
    use = "cmake -S ." if path.name == "CMakeLists.txt" else path.name
    assert any(use in later.text for later in later_blocks), f"no later block uses {path}"
    is_diff = block.language == "diff"
    path.write_text(patched(path.read_text(), block.text) if is_diff else block.text)
    if block.text.startswith("#!"):
        path.chmod(0o755)
    if path.suffix == ".c":
        run_commands([Command(f"{COMPILE} -fsyntax-only {path}")])


def check_quotation(block):
    source = (ROOT / block.options["from"]).read_text()
    assert " ".join(block.text.split()) in " ".join(source.split()), "the source has changed"


def lay_out_checkout(blocks):
    """Makes the current folder look like a built checkout. What a block may write to is a copy."""
    Path("build").mkdir()
    for pattern in "dev", "include", "build/vmapcheck", "build/libvmapcheck.*", "build/examples":
        for path in ROOT.glob(pattern):
            path.relative_to(ROOT).symlink_to(path)
    for block in blocks:
        for name in re.findall(r"(?:docs|examples|tests)/[\w./-]+|schemas\.txt", block.text):
            if (ROOT / name).is_file():
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, name)


def run_blocks(blocks):
    """Runs them in order, in the current folder."""
    lay_out_checkout(blocks)
    names = {"__name__": "__main__"}
    for index, block in enumerate(blocks):
        try:
            if "file" in block.options:
                save(block, blocks[index + 1 :])
            elif "from" in block.options:
                check_quotation(block)
            else:
                assert block.language in RUNNERS, "nothing runs it; see docs/contributing.md"
                RUNNERS[block.language](block, names)
        except AssertionError as error:
            raise pytest.fail.Exception(f"{block.place}: {error}", pytrace=False) from None
