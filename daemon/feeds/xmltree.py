"""Parses XML from strangers: no entities, no outside files, and bounded depth."""

from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from daemon.feeds.errors import DecodeError
from daemon.feeds.text import BLOCK_ELEMENTS, PARAGRAPH, paragraphs

MAX_DEPTH = 200


class _Builder:
    """Drops namespace prefixes, which differ from one agency to the next."""

    def __init__(self) -> None:
        self.tree = TreeBuilder()
        self._depth = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise DecodeError("too_deep", f"the XML is nested over the limit of {MAX_DEPTH} levels")
        self.tree.start(name.rpartition(":")[2], attributes)

    def end(self, name: str) -> None:
        self._depth -= 1
        self.tree.end(name.rpartition(":")[2])

    def entity(self, name: str, is_parameter: bool) -> None:
        """Keeps &nbsp; and its like, which an unread DTD would define, for the HTML step."""
        self.tree.data(f"&{name};")


def _refuse_declaration(*_: object) -> NoReturn:
    raise DecodeError("unsafe_xml", "the XML declares entities or attributes of its own, which are never expanded")


def parse_xml(document: bytes) -> Element:
    builder, parser = _Builder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.tree.data
    parser.SkippedEntityHandler = builder.entity
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        raise DecodeError("syntax", f"not valid XML: {error}") from None
    except (LookupError, ValueError):
        raise DecodeError("encoding", "the XML declares an encoding that cannot be read; send UTF-8") from None
    return builder.tree.close()


def text_of(parent: Element, *paths: str) -> str:
    """The text at the first of the paths that has any, a line for each block."""
    for path in paths:
        element = parent.find(path)
        if element is not None and (text := paragraphs("".join(_pieces(element, [])))):
            return text
    return ""


def _pieces(element: Element, pieces: list[str]) -> list[str]:
    pieces.append(element.text or "")
    for child in element:
        if child.tag not in ("script", "style"):
            edge = PARAGRAPH if BLOCK_ELEMENTS.fullmatch(child.tag) else ""
            pieces.append(edge)
            _pieces(child, pieces)
            pieces.append(edge)
        pieces.append(child.tail or "")
    return pieces
