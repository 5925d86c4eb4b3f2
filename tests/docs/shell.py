"""Running the commands of a block, and holding them to the status and the output that it shows."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from costly import cheaper
from pages import ROOT

HERE = Path(__file__).parent
END_OF_COMMAND = "\x1e"


@dataclass
class Command:
    text: str
    status: int = 0
    shown: str = ""


def command_of(line, shown=""):
    text, _, comment = line.partition(" # ")
    status = re.search(r"\bexits (\d)", comment)
    return Command(text.strip(), int(status[1]) if status else 0, shown)


def commands_of(block):
    text = block.text.replace("\\\n", " ")
    if block.language == "sh":
        return [command_of(line) for line in text.splitlines() if line]
    before, *prompts = re.split(r"^\$ ", text, flags=re.MULTILINE)
    assert not before, "a console block begins with a command"
    return [command_of(*prompt.split("\n", 1)) for prompt in prompts]


def environment():
    """The tools are the system's, as for `dev`, and not those that come with Python's packages."""
    python_folder = Path(sys.executable).parent
    system = [folder for folder in os.get_exec_path() if Path(folder) != python_folder]
    folders = [HERE / "bin", ROOT / "build", *system, python_folder]
    path = os.pathsep.join(map(str, folders))
    return os.environ | {"PATH": path, "CHECKOUT": str(ROOT), "PYTHON": sys.executable}


def is_excerpt(shown, output):
    """Whole lines in a row, where a line of `...` stands for any number of others."""
    lines = [
        "(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines()
    ]
    return re.search("^" + "".join(lines), output, re.MULTILINE) is not None


def has_the_form(shown, output):
    """Timings change their numbers, their padding and their order from run to run."""

    def forms(text):
        return {" ".join(re.sub(r"\d[\d.,]*", "0", line).split()) for line in text.splitlines()}

    return forms(shown) - {"..."} <= forms(output)


def run_commands(commands, matches=is_excerpt):
    """One shell runs them all, so that a variable lasts to the end of its block."""
    script = "".join(
        f"{cheaper(command.text)}\nprintf '{END_OF_COMMAND}%d{END_OF_COMMAND}' $?\n"
        for command in commands
    )
    printed = subprocess.run(
        ["bash", "-o", "pipefail", "-c", script],
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        check=False,
    ).stdout
    parts = printed.split(END_OF_COMMAND)
    assert len(parts) > 2 * len(commands), f"the shell stopped early:\n{printed}"
    for command, output, status in zip(commands, parts[::2], parts[1::2]):
        assert int(status) == command.status, f"`{command.text}` exited {status}:\n{output}"
        assert matches(command.shown, output), f"`{command.text}` printed:\n{output}"
