"""Checks the fields that any format gave, and makes an article of them."""

import re
from hashlib import blake2b

from daemon.feeds.article import MAX_MARKUP_CHARACTERS, MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS, Article, Status
from daemon.feeds.dates import Calendar
from daemon.feeds.errors import DecodeError, quoted, too_large
from daemon.feeds.labels import read_labels
from daemon.feeds.mapping import Fields
from daemon.feeds.settings import FeedSettings
from daemon.feeds.text import plain, storable

_STATUS_WORDS: dict[Status, tuple[str, ...]] = {
    "usable": ("usable", "published", "publish", "created", "updated", "corrected", "new", "active", "live", "ok"),
    "withheld": ("withheld", "draft", "private", "unpublished"),
    "canceled": ("canceled", "cancelled", "deleted", "killed", "removed", "retracted", "withdrawn"),
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in words}
_WHOLE_NUMBER = re.compile(r"([0-9]{1,18})(?:\.0)?")
PLACEHOLDER = "[Removed]"  # NewsAPI's title for a removed article; they all share one URL


class Builder:
    def __init__(self, settings: FeedSettings, calendar: Calendar, with_labels: bool = True) -> None:
        self._settings = settings
        self._calendar = calendar
        self._with_labels = with_labels

    def article(self, fields: Fields) -> Article:
        given = {name: value for name, value in fields.items() if not _is_blank(value)}
        status = _status(given.get("status"))
        if "title" not in fields and "body" not in fields and (status == "usable" or "id" not in given):
            raise DecodeError("not_an_article", "there is no title or body; for other names, set field_map")
        title, body = _text("title", fields.get("title")), _text("body", fields.get("body"))
        if len(title) + len(body) > MAX_TEXT_CHARACTERS:
            raise too_large("the text", MAX_TEXT_CHARACTERS, "characters")
        if title == PLACEHOLDER and status == "usable":
            raise DecodeError("not_an_article", "this is a placeholder for an article that the vendor removed")
        source = _name("source", given.get("source"))
        return Article(
            id=self._id(given.get("id"), source, title, body),
            title=title,
            body=body,
            published_at=self._calendar.past("published_at", given.get("published_at")),
            source=source,
            labels=read_labels(given.get("labels"), self._settings.label_separator) if self._with_labels else None,
            version=_version(given.get("version")),
            updated_at=self._calendar.past("updated_at", given.get("updated_at")),
            status=status,
            embargoed_until=self._calendar.any("embargoed_until", given.get("embargoed_until")),
        )

    def _id(self, value: object, source: str | None, title: str, body: str) -> str:
        if isinstance(value, str) and storable(value) != value:
            value = value.encode("unicode_escape").decode()  # replacing the characters could merge two ids
        name = _name("id", value) or _content_hash(title, body)
        if self._settings.ids_by_source:
            if not source:  # a kill would otherwise miss its article, unseen
                raise DecodeError("invalid_field", "there is no source, and ids_by_source needs one")
            name = f"{source}:{name}"
        return _within_limit("id", self._settings.id_prefix + name)


def _content_hash(title: str, body: str) -> str:
    words = " ".join([*title.split(), "\0", *body.split()])  # the same however a file's lines end or wrap
    return blake2b(words.encode(), digest_size=16).hexdigest()


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def _text(field: str, value: object) -> str:
    if isinstance(value, list) and all(isinstance(paragraph, str) for paragraph in value):
        value = "\n".join(value)
    if isinstance(value, dict | list | bool):
        raise DecodeError("invalid_field", f"{field} is {quoted(value)}, not text; field_map can point inside objects")
    text = "" if value is None else str(value)
    if len(text) > MAX_MARKUP_CHARACTERS:
        raise too_large(f"the {field}, with any markup,", MAX_MARKUP_CHARACTERS, "characters")
    return plain(storable(text))


def _name(field: str, value: object) -> str | None:
    if value is None:
        return None
    if field == "source" and isinstance(value, dict):
        value = value.get("name") or ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if not isinstance(value, str | int) or isinstance(value, bool):
        raise DecodeError("invalid_field", f"{field} is {quoted(value)}, not a string or a whole number")
    return _within_limit(field, storable(str(value)).strip()) or None


def _within_limit(field: str, name: str) -> str:
    if len(name) > MAX_NAME_CHARACTERS:
        raise too_large(f"the {field}", MAX_NAME_CHARACTERS, "characters")
    return name


def _version(value: object) -> int | None:
    """Only a whole number orders revisions. Without one, the update time does."""
    number = _WHOLE_NUMBER.fullmatch(str(value).strip()) if isinstance(value, str | int | float) else None
    return int(number[1]) if number else None


def _status(value: object) -> Status:
    """An unknown word may mean a kill, so it is never taken for usable."""
    if value is None:
        return "usable"
    if isinstance(value, str) and (status := _STATUSES.get(value.strip().lower())):
        return status
    raise DecodeError(
        "invalid_field",
        f"status is {quoted(value)}, not usable, withheld or canceled; "
        "if it means something else, map status to an empty string in field_map",
    )
