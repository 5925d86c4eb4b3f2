"""The README and docs/ say what is so: their blocks run, their links lead on, their names exist."""

import functools
import re
import subprocess

import pytest

from blocks import run_blocks
from costly import CHEAPER
from pages import PAGES, ROOT, Block, anchors_of, blocks_of, prose_of
from shell import commands_of

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@pytest.fixture
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@each_page
@pytest.mark.usefixtures("scratch_folder")
def test_every_block_runs_as_shown(page):
    run_blocks(blocks_of(page))


@pytest.mark.parametrize(
    ("language", "options", "text", "complaint"),
    [
        ("text", {}, "anything\n", "nothing runs it"),
        ("vc", {"file": "f.vc"}, "func\n", "no later block uses f.vc"),
        ("sh", {}, "vmapcheck verify --no-such-option\ntrue\n", "exited 2"),
        ("sh", {}, "true # exits 1\n", "exited 0"),
        ("console", {}, "$ seq 3\n1\n3\n", "printed"),
        ("console", {"timed": ""}, "$ echo 5 us\n7 ms\n", "printed"),
        ("c", {}, "vc_matmul(c, w, w);\n", "statements` exited 1"),
        ("c", {"from": "examples/demo.c"}, "int absent;\n", "has changed"),
    ],
)
@pytest.mark.usefixtures("scratch_folder")
def test_a_wrong_or_untested_block_fails(language, options, text, complaint):
    with pytest.raises(pytest.fail.Exception, match=f"page.md:1: .*{complaint}"):
        run_blocks([Block("page.md:1", language, options, text)])


def test_each_cheaper_form_stands_for_some_command():
    blocks = [block for page in PAGES for block in blocks_of(page)]
    shell_blocks = [block for block in blocks if block.language in {"sh", "console"}]
    commands = [command.text for block in shell_blocks for command in commands_of(block)]
    for pattern, _ in CHEAPER:
        assert any(re.search(pattern, command) for command in commands), pattern


def links_of(page):
    for target in re.findall(r"(?<!\[)\]\((?!\w+:)([^)]*)\)", prose_of(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in links_of(page):
        assert path.exists()
        assert not anchor or anchor in anchors_of(path), f"{path.name} has no #{anchor}"


def test_the_readme_links_to_every_page():
    readme, *manual = PAGES
    assert set(manual) <= {path for path, _ in links_of(readme)}


@functools.cache
def help_of(*command):
    return subprocess.check_output([*command, "--help"], cwd=ROOT, text=True)


def commands_in(usage):
    return set(re.findall(r"^  (\w+)  ", usage, re.MULTILINE))


@each_page
def test_commands_within_sentences_exist_and_have_their_options(page):
    subcommands = commands_in(help_of("build/vmapcheck"))
    for span in re.findall(r"`([^`\n]+)`", prose_of(page)):
        program, name = re.match(r"(?:(\./dev|vmapcheck) )?(\w*)", span).groups()
        if program and name.islower():
            assert name in (commands_in(help_of("./dev")) if program == "./dev" else subcommands)
        if name in subcommands:
            known = set(re.findall(r"--[\w-]+", help_of("build/vmapcheck", name)))
            assert set(re.findall(r"--[\w-]+", span)) <= known, span


@functools.cache
def names_in_the_code():
    architecture = (ROOT / "docs/architecture.md").read_text()
    folders = re.findall(r"^\| `(\w+)/` \|", architecture, re.MULTILINE)
    patterns = *(f"{folder}/**/*.h" for folder in folders), "cmake/*.cmake", "CMakeLists.txt"
    files = [path for pattern in patterns for path in ROOT.glob(pattern)]
    return {name for path in files for name in re.findall(r"\w+", path.read_text())}


@each_page
def test_names_of_the_c_api_exist(page):
    named = set(re.findall(r"`((?:vc|VC)_\w+)", prose_of(page)))
    assert {name for name in named if "private" not in name.lower()} <= names_in_the_code()
