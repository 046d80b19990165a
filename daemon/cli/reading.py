"""The articles of the files that a command is given. Imported inside commands."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from daemon.cli.output import counted, progress, say
from daemon.errors import InputError
from daemon.feeds.article import Article
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import FileError
from daemon.feeds.files import read
from daemon.feeds.records import BadRecord, FileOptions, Records
from daemon.feeds.settings import FeedSettings

CHUNK = 2000
FAULTS_SHOWN = 10


def field_map(pairs: Sequence[str] | None) -> dict[str, str] | None:
    """The setting that `--map` flags stand for."""
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--map needs FIELD=NAME, as in title=headline, not {pair!r}.")
    return dict(pair.split("=", 1) for pair in pairs) if pairs else None


def records(paths: Iterable[str], settings: FeedSettings, options: FileOptions, with_labels: bool = True) -> Records:
    decoder = Decoder(settings, with_labels=with_labels)
    for path in paths:
        yield from read(path, decoder, options)


class GoodArticles:
    """Passes articles on and reports bad records, so that one bad line costs no good one."""

    def __init__(self, found: Records) -> None:
        self._found = found
        self.faults = 0

    def __iter__(self) -> Iterator[Article]:
        for record in self._found:
            if not isinstance(record, BadRecord):
                yield record
                continue
            self.faults += 1
            if self.faults <= FAULTS_SHOWN:
                say(str(record))

    def raise_for_faults(self, consequence: str) -> None:
        if self.faults:
            raise InputError(f"{counted(self.faults, 'record')} could not be read; {consequence}.")


def chunks(articles: Iterable[Article]) -> Iterator[list[Article]]:
    """A file that breaks off still gives the articles before the break."""
    remaining = iter(articles)
    while True:
        chunk: list[Article] = []
        try:
            chunk.extend(islice(remaining, CHUNK))
        except FileError:
            yield chunk
            raise
        if chunk:
            yield chunk
        if len(chunk) < CHUNK:
            return


def labelled_articles(found: Records, skip_bad: bool) -> list[Article]:
    """All usable articles that have labels. Says what it leaves out, and refuses input with none."""
    good = GoodArticles(found)
    articles: list[Article] = []
    with progress() as report:
        for chunk in chunks(good):
            articles += chunk
            report("Reading", len(articles), 0)
    if not skip_bad:
        good.raise_for_faults("nothing was done: mend the input, or pass --skip-bad")
    labelled = [article for article in articles if article.labels is not None and article.status == "usable"]
    if not labelled:
        raise InputError("No article in the input has labels: if their field has another name, pass --map labels=NAME.")
    if good.faults:
        say(f"Left out {counted(good.faults, 'record')} that could not be read.")
    if len(labelled) < len(articles):
        say(f"Left out {counted(len(articles) - len(labelled), 'article')}: not labelled, withheld or killed.")
    return labelled
