import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.feeds.article import MAX_TEXT_CHARACTERS
from daemon.feeds.text import plain


@pytest.mark.parametrize(
    "text",
    [
        "Phillips <P>, Burlington <BR> and Entertainment Marketing <em> rose",
        "<Acme Holdings Ltd> said\n  p<0.05 and n>3",
        "AT&T's profit&notes; R&D",
    ],
)
def test_plain_text_is_left_alone(text: str) -> None:
    assert plain(text) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("AT&amp;T&#39;s caf&eacute;", "AT&T's café"),
        ("<P>One</P><P>Two<BR>Three</P>", "One\nTwo\nThree"),
        ("< " * 30 + "<p>late</p>", "< " * 29 + "<\nlate"),
        ("one<br>two", "one\ntwo"),
        ("<b>Ac</b>me <IBM.N> &lt;P&gt; <Acme Ltd>", "Acme <IBM.N> <P> <Acme Ltd>"),
        ('<a title="a > b" href=x>link</a><!-- <p>no</p> -->', "link"),
        ("<html><head><title>T</title><STYLE>p {}</style><body>Seen</body>", "Seen"),
        ("<tr><td>1</td><td>2</td></tr>", "1\n2"),
        ("&lt;p&gt;Escaped &amp;amp; twice&lt;/p&gt;", "Escaped & twice"),
        ("<p>&#0;&#xD83D;</p>", "\ufffd\ufffd"),
    ],
)
def test_html_becomes_its_text(markup: str, text: str) -> None:
    assert plain(markup) == text


@given(st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc"]))))
def test_paragraphs_survive_being_marked_up(paragraphs: list[str]) -> None:
    markup = "".join(f"<p class='x'>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
    assert plain(markup).split() == " ".join(paragraphs).split()


@pytest.mark.parametrize("piece", ["<div>", "<", "<a x='", "<!--", "<script>", "&#1", "<a    "])
def test_endless_markup_is_got_through(piece: str) -> None:
    """At this length, a quadratic step would run for hours."""
    assert plain("<p>kept</p>" + piece * (MAX_TEXT_CHARACTERS // len(piece))).startswith("kept")
