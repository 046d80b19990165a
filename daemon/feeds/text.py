"""Turns a title or body into plain text that both databases accept.

Markup is removed in one flat pass. An HTML5 tree builder takes quadratic time on nested elements, and drops the tickers
that wire stories put in angle brackets, such as <IBM.N>.
"""

import html
import re
from html.entities import html5

_BLOCKS = (
    "address|article|aside|blockquote|body|br|caption|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|header|hl[12]"
    "|hr|html|li|main|nav|ol|p|pre|section|table|tbody|td|tfoot|th|thead|tr|ul"
)
BLOCK_ELEMENTS = re.compile(_BLOCKS, re.IGNORECASE)
_ELEMENTS = f"{_BLOCKS}|a|b|cite|code|em|font|i|iframe|img|script|small|span|strong|style|sub|sup|u"

# A bare opening tag is evidence of HTML only for a block in lower case: <P>, <BR> and <em> are tickers too.
_MARKUP = re.compile(
    rf"<(?=[/!A-Za-z])(?:(?i:/(?:{_ELEMENTS})>|br ?/>|(?:{_ELEMENTS})\s++[\w-]++=)|(?:{_BLOCKS})/?>|!--)"
)
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <(?P<hidden>(?i:script|style|template|title))(?:\s[^<>]*+)?(?<!/)>.*?(?:</(?i:(?P=hidden))\s*+>|\Z)
    | <[!?][^<>]*+>
    | <(?P<closing>/)?(?P<name>[A-Za-z][\w:-]*+)(?P<attributes>[\s/](?:="[^"<]*+"|='[^'<]*+'|[^<>])*+)?>""",
    re.DOTALL | re.VERBOSE,
)
_KNOWN = re.compile(f"{_ELEMENTS}|head", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_SURROGATE = re.compile("[\ud800-\udfff]")
PARAGRAPH = "\0"
"""Marks a block's edge until `paragraphs` runs. No text holds it by then."""


def storable(text: str) -> str:
    """The text with NUL as a space, and half an emoji as the replacement character."""
    try:
        text.encode()
    except UnicodeEncodeError:
        text = _SURROGATE.sub("\ufffd", text)
    return text.replace("\0", " ")


def plain(text: str) -> str:
    """Storable text without HTML tags or entities. Text that has neither is returned as it is."""
    if "&" in text and not _holds(text, "<", _MARKUP) and _holds(text, "&", _ENTITY):
        text = _unescaped(text)  # RSS escapes its HTML, so this may bring tags to light
    return from_html(text) if "<" in text and _holds(text, "<", _MARKUP) else text


def from_html(markup: str) -> str:
    """The text that a reader of this storable HTML would see, a line for each block."""
    return paragraphs(_unescaped(_TAG.sub(_in_place_of_tag, markup)))


def paragraphs(text: str) -> str:
    """One line for each stretch between `PARAGRAPH` marks, with its white space collapsed."""
    return "\n".join(filter(None, (" ".join(block.split()) for block in text.split(PARAGRAPH))))


def _holds(text: str, first: str, pattern: re.Pattern[str]) -> bool:
    """`pattern.search`, for a pattern that starts with `first`. While those are few, `find` is many times faster."""
    position = -1
    for _ in range(20):
        position = text.find(first, position + 1)
        if position < 0:
            return False
        if pattern.match(text, position):
            return True
    return pattern.search(text, position) is not None


def _unescaped(text: str) -> str:
    return _ENTITY.sub(_in_place_of_entity, text)


def _in_place_of_entity(entity: re.Match[str]) -> str:
    # For a name, `html.unescape` also reads an entity that is only its start, which spoils "profit&notes;".
    return html.unescape(entity[0]) if entity[0].startswith("&#") else html5.get(entity[0][1:], entity[0])


def _in_place_of_tag(tag: re.Match[str]) -> str:
    name = tag["name"]
    if name is None:
        return ""
    if BLOCK_ELEMENTS.fullmatch(name):
        return PARAGRAPH
    is_element = tag["closing"] or name.islower() or "=" in tag[0] or _KNOWN.fullmatch(name)
    return "" if is_element else tag[0]
