"""`run` and `publish`."""

import gc
from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.output import counted, show
from daemon.errors import InputError

app = typer.Typer()

Brokers = Annotated[str | None, typer.Option(help="Kafka's brokers, as HOST:PORT.")]
Topic = Annotated[str | None, typer.Option(help="The topic of articles.")]


@app.command()
def run(
    file: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="FILE", help="Read a file, a folder or - instead of Kafka, and exit at its end."
        ),
    ] = None,
    bootstrap_servers: Brokers = None,
    topic: Topic = None,
    start: Annotated[
        str | None,
        typer.Option(metavar="earliest|latest|TIME", help="Where this database first starts in the topic."),
    ] = None,
    http_port: Annotated[int | None, typer.Option(help="The port of the console, API and metrics.")] = None,
    field_map: common.FieldMap = None,
    encoding: common.Encoding = "utf-8",
    split: common.Split = None,
) -> None:
    """Label the stream and store the results.

    A message that cannot be read is stored as a reject. SIGTERM or Ctrl-C finishes the batch in hand and exits 0.
    """
    gc.set_threshold(20_000)  # imports and batches make many objects that are no garbage
    from daemon.cli import reading
    from daemon.logs import configure_logs
    from daemon.service import runner
    from daemon.settings import load_settings

    if file is not None and start is not None:
        raise InputError("--start is a place in a Kafka topic: leave it out with --from.")
    kafka = {"kafka_bootstrap_servers": bootstrap_servers, "kafka_topic": topic, "kafka_start": start}
    settings = load_settings(**kafka, http_port=http_port, field_map=reading.field_map(field_map))
    configure_logs(settings)
    options = reading.FileOptions(encoding, split=split)
    runner.run(settings, None if file is None else reading.records([file], settings, options, with_labels=False))


@app.command()
def publish(
    file: common.ArticleFile,
    bootstrap_servers: Brokers = None,
    topic: Topic = None,
    keep_labels: Annotated[bool, typer.Option("--keep-labels", help="Send the articles' labels too.")] = False,
    field_map: common.FieldMap = None,
    encoding: common.Encoding = "utf-8",
    split: common.Split = None,
) -> None:
    """Send a file's articles to the Kafka topic, without their labels."""
    from msgspec.structs import replace

    from daemon.cli import reading
    from daemon.feeds import kafka_publisher
    from daemon.settings import load_settings

    kafka = {"kafka_bootstrap_servers": bootstrap_servers, "kafka_topic": topic}
    settings = load_settings(**kafka, field_map=reading.field_map(field_map))
    # The daemon that reads the topic will put the prefixes before the ids.
    unprefixed = settings.model_copy(update={"id_prefix": "", "ids_by_source": False})
    options = reading.FileOptions(encoding, split=split)
    articles = reading.GoodArticles(reading.records([file], unprefixed, options, with_labels=keep_labels))
    sent = kafka_publisher.publish((each if keep_labels else replace(each, labels=None) for each in articles), settings)
    show(f"Published {counted(sent, 'article')} to {settings.kafka_topic}.")
    articles.raise_for_faults("the rest were published")
