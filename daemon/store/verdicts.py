"""The cache of NER verdicts, which spares a retrain from judging a name again."""

from collections.abc import Mapping

from sqlalchemy import Connection, select

from daemon.store.database import insert_missing
from daemon.store.tables.learning import ner_verdicts


def load(connection: Connection) -> dict[int, bool]:
    return {row.key: row.is_company for row in connection.execute(select(ner_verdicts))}


def save(connection: Connection, verdicts: Mapping[int, bool]) -> None:
    insert_missing(connection, ner_verdicts, [{"key": key, "is_company": verdicts[key]} for key in sorted(verdicts)])
