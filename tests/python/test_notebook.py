"""Results as a notebook shows them."""

import re
from html.parser import HTMLParser

import pytest

import vmapcheck
from faulty import check

pytest.importorskip("torch")


class Section(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.text = [], ""
        self.style, self.html = re.split("</style>", result._repr_html_())
        self.feed(self.html)

    def handle_starttag(self, tag, _):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_a_failure_is_shown_as_the_page_shows_it(tmp_path):
    result = check("values")
    vmapcheck.Report([result]).write_html(tmp_path / "r.html")
    section = Section(result)
    (card,) = re.findall("<article.*</article>", section.html, re.DOTALL)
    assert card in (tmp_path / "r.html").read_text() and {"mark", "table"} <= {*section.tags}
    assert "FAILED double on PyTorch" in section.text and result.failures[0].script in section.text


def test_a_pass_says_what_was_checked():
    section = Section(check(""))
    assert "PASSED double" in section.text and "batched    arg0" in section.text
    assert "article" not in section.tags


def test_names_and_messages_stay_text():
    name = "<script>'\\</script>"
    result = check("empty", name)
    for shown in result, vmapcheck.Report([result]):
        section = Section(shown)
        assert not {"script", "b"} & {*section.tags}
        assert name in section.text and "<b>no</b> lanes" in section.text
        literal = re.search(r"replay=('.*')\)", section.text)[1]
        assert eval(literal) == result.failures[0].id


def test_no_style_reaches_the_rest_of_the_notebook():
    rules = Section(check("")).style.partition("<style>")[2]
    heads = [head.strip() for head in re.findall(r"([^{}]*)\{", rules)]
    selectors = [part.strip() for head in heads if head[0] != "@" for part in head.split(",")]
    assert len(selectors) > 100 and rules.count("{") == rules.count("}")
    assert [x for x in selectors if not x.startswith("section.vmapcheck")] == []
