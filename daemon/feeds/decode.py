"""Turns one message, in any format, into articles."""

from datetime import UTC
from typing import Any

import msgspec

from daemon.feeds.article import MAX_MESSAGE_BYTES, MAX_TEXT_CHARACTERS, Article
from daemon.feeds.builder import PLACEHOLDER, Builder
from daemon.feeds.dates import EPOCH, Calendar
from daemon.feeds.errors import DecodeError, quoted, too_large
from daemon.feeds.mapping import FieldMap, Fields
from daemon.feeds.newsml import newsml_fields
from daemon.feeds.ninjs import is_ninjs, ninjs_fields
from daemon.feeds.settings import FeedSettings
from daemon.feeds.text import plain
from daemon.feeds.wire import as_text, parse_json, unframed, unwrapped

_parse_own = msgspec.json.Decoder(Article).decode
_KNOWN_GOOD_LIMIT = 10_000


class Decoder:
    def __init__(self, settings: FeedSettings, calendar: Calendar | None = None, with_labels: bool = True) -> None:
        """Where labels are not wanted, a field of that name can be no reason to refuse an article."""
        self.settings = settings
        self.field_map = FieldMap(settings.field_map)
        self._calendar = calendar or Calendar(settings.date_format)
        self.build = Builder(settings, self._calendar, with_labels).article
        self._expects_own = settings.model_dump(include=set(FeedSettings.model_fields)) == FeedSettings().model_dump()
        self._with_labels = with_labels
        self._known_good: set[object] = {None}
        """Sources and lists of labels that `build` has passed unchanged."""

    def decode(self, payload: bytes | None, key: bytes | None = None) -> list[Article]:
        """The message's articles: usually one, and none for a null value. Raises `DecodeError` and nothing else."""
        if payload is None:
            withdraws = key and self.settings.key_is_id
            return [self.build(self._keyed({"status": "canceled"}, key))] if withdraws else []
        if self._expects_own and len(payload) <= MAX_TEXT_CHARACTERS:
            try:
                return [self._own(_parse_own(payload))]
            except (ValueError, RecursionError):
                pass  # another format, or a fault that the general path will name
        return self.decode_any(payload, key)

    def decode_any(self, payload: bytes, key: bytes | None = None) -> list[Article]:
        """`decode` without its short cut for our own JSON."""
        if len(payload) > MAX_MESSAGE_BYTES:
            raise too_large("the message", MAX_MESSAGE_BYTES, "bytes")
        records = self.records(payload)
        if len(records) == 1 and self.settings.key_is_id:
            self._keyed(records[0], key)
        return [self.build(fields) for fields in records]

    def records(self, payload: bytes) -> list[Fields]:
        """The fields of each of the message's articles, not yet checked."""
        payload = unframed(payload)
        if payload.startswith(b"<"):
            return newsml_fields(payload)
        return [self._fields(record) for record in unwrapped(parse_json(payload))]

    def _own(self, article: Article) -> Article:
        """Nearly every message is parsed straight into an article that `build` would leave as it is."""
        name, title, body, published = article.id, article.title, article.body, article.published_at
        if (
            name.strip() is name
            and not ("\0" in name or "\0" in title or "\0" in body or title == PLACEHOLDER)
            and (published is None or (published.tzinfo is UTC and EPOCH < published <= self._calendar.horizon))
            and article.source in self._known_good
            and (not self._with_labels or article.labels in self._known_good)
            and (article.updated_at is None or self._calendar.past("", article.updated_at) is article.updated_at)
            and article.embargoed_until is None
            and (("<" not in title and "&" not in title) or plain(title) is title)
            and (("<" not in body and "&" not in body) or plain(body) is body)
        ):
            return article
        built = self.build(msgspec.structs.asdict(article))  # type: ignore[arg-type]
        if len(self._known_good) > _KNOWN_GOOD_LIMIT:
            self._known_good = {None}
        self._known_good.update((built.source, built.labels))
        return built

    def _fields(self, record: Any) -> Fields:
        if not isinstance(record, dict):
            shown = "null" if record is None else quoted(record)
            raise DecodeError("not_an_article", f"found {shown} where an article's JSON object should be")
        return ninjs_fields(record) if is_ninjs(record) and not self.field_map.chosen else self.field_map.fields(record)

    @staticmethod
    def _keyed(fields: Fields, key: bytes | None) -> Fields:
        """The key overrides an id in the message, so that a later null value finds the same article."""
        if key:
            fields["id"] = as_text(key)
        return fields
