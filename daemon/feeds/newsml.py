"""NewsML-G2, and the NewsML of the RCV1 corpus that came before it."""

from xml.etree.ElementTree import Element

from daemon.feeds.errors import DecodeError, quoted
from daemon.feeds.mapping import Fields
from daemon.feeds.xmltree import parse_xml, text_of

_NO_END = "9999-01-01"


def newsml_fields(document: bytes) -> list[Fields]:
    root = parse_xml(document)
    if root.tag == "newsitem":
        return [_rcv1(root)]
    items = [root] if root.tag == "newsItem" else root.findall("itemSet/newsItem")
    if not items:
        raise DecodeError("not_an_article", f"the XML is {quoted(root.tag)}, and holds no NewsML-G2 newsItem")
    return [_g2(item) for item in items if _is_text(item)]


def _attribute(item: Element, path: str, name: str) -> str | None:
    return next((element.get(name) for element in item.iterfind(path)), None)


def _is_text(item: Element) -> bool:
    """A message may bring a story's pictures and video along as items of their own."""
    kind = (_attribute(item, "itemMeta/itemClass", "qcode") or "").rpartition(":")[2]
    return kind not in ("picture", "graphic", "audio", "video")


def _g2(item: Element) -> Fields:
    updated = item.findtext("itemMeta/versionCreated")
    status = _attribute(item, "itemMeta/pubStatus", "qcode") or _attribute(item, "itemMeta/pubStatus", "uri") or ""
    embargo = item.findtext("itemMeta/embargoed")
    fields: Fields = {
        "id": item.get("guid"),
        "published_at": item.findtext("itemMeta/firstCreated") or updated,
        "source": _attribute(item, "itemMeta/provider", "literal") or _attribute(item, "itemMeta/provider", "qcode"),
        "version": item.get("version", "1"),
        "updated_at": updated,
        "status": status.rpartition(":")[2].rpartition("/")[2],
        # The standard uses an empty element for an embargo whose end is not yet known.
        "embargoed_until": None if embargo is None else embargo.strip() or _NO_END,
    }
    if title := text_of(item, "contentMeta/headline", "contentSet/inlineXML//hl1"):
        fields["title"] = title
    inline = ("contentSet/inlineXML//body.content", "contentSet/inlineXML//body", "contentSet/inlineXML")
    if body := text_of(item, *inline, "contentSet/inlineData", "contentMeta/description"):
        fields["body"] = body
    return fields


def _rcv1(item: Element) -> Fields:
    """Editors coded every story, so one with no industry code is in no sector."""
    codes = item.iterfind("metadata/codes[@class='bip:industries:1.0']/code")
    return {
        "id": item.get("itemid"),
        "title": text_of(item, "headline"),
        "body": text_of(item, "text"),
        "published_at": item.get("date"),
        "labels": [code.get("code") for code in codes],
    }
