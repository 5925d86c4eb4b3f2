"""The commands of the docs that run in a cheaper form. All others run as they are written."""

import re

PARSE_PACKAGE = "import vmapcheck.__main__ as command; command._parse(None)"
PARSE_PEERS = "import peers.__main__ as peers; peers.parse_arguments()"
PEERS = f'PYTHONPATH="$CHECKOUT/bench" python -c "{PARSE_PEERS}" --command=vmapcheck'

# For each reason: a pattern for the command, and what takes its place. The first to match counts.
COSTLY = {
    "CI runs it as a step of its own, or it rewrites the sources; `dev` must know the command": [
        (r"\./dev (build|test|sanitize|threads|fuzz|python|lint|format)\b.*", r"./dev \1 --help"),
    ],
    "`./dev installs` builds and installs the project; here it is only configured": [
        (r"^cmake -S \. -B build\b", r'cmake -S "$CHECKOUT" -B configured'),
        (r"^cmake --build build\b(.*)", r"cmake --build configured\1 --target help"),
        (r"^cmake --install build\b(.*)", r"cmake --install configured\1 --component none"),
    ],
    "the test cli/built_in_ops verifies every op, and cli/bench times the workloads": [
        (r"^(\./dev|vmapcheck) verify$", r"\g<0> abs"),
        (r"^vmapcheck bench$", r"\g<0> --time 0.001 tiny_add"),
        (r"^vmapcheck bench 'vc::\*'", r"vmapcheck bench --time 0.001 'vc::cum*'"),
    ],
    "it runs every op, as the test cli/coverage does": [
        (r"^vmapcheck coverage --without-rule matmul\b", r"\g<0> linear"),
        (r"^vmapcheck coverage --suggest --without-rule '\*'$", r"\g<0> --profile quick abs"),
    ],
    "a timing repeats each call for long enough to be steady, at large batch sizes": [
        (r"^vmapcheck bench --sweep \S+", r"vmapcheck bench --time 0.001 --sweep tiny_add"),
        (r"^vmapcheck bench(?!.*--batch)", r"\g<0> --time 0.001 --batch 8"),
        (r"^vmapcheck bench", r"\g<0> --time 0.001"),
    ],
    "the peers take minutes, so only the options are parsed": [
        (r"^\./dev peers\b", PEERS),
    ],
    "tests/python/test_command.py runs it; a framework is slow to import, so it is only parsed": [
        (r"^python -m vmapcheck\b", f'python -c "{PARSE_PACKAGE}"'),
    ],
}

CHEAPER = [pair for pairs in COSTLY.values() for pair in pairs]


def cheaper(command):
    for pattern, replacement in CHEAPER:
        if re.search(pattern, command):
            return re.sub(pattern, replacement, command, count=1)
    return command
