"""Faults that an operator can mend. Each message is one sentence, with its remedy where there is one."""


class SectorwireError(Exception):
    """Base of the faults below. The CLI prints the message and exits with status 1."""


class SettingsError(SectorwireError):
    """A setting is unknown, missing or unusable."""


class InputError(SectorwireError):
    """A file or an argument cannot be used as it is."""


class UnavailableError(SectorwireError):
    """The database or the broker cannot serve now. The same work may succeed later."""

    dependency = "database"


class KafkaUnavailableError(UnavailableError):
    dependency = "kafka"


class KafkaRefusalError(KafkaUnavailableError):
    """The broker answers, but it and this client do not accept each other's credentials."""


class SchemaError(SectorwireError):
    """The database's schema is not the one that this release uses."""


class NoModelError(SectorwireError):
    """No model has been promoted yet."""

    def __init__(self) -> None:
        super().__init__("There is no model yet: run `sectorwire import FILE`, then `sectorwire retrain --wait`.")


class CorruptModelError(SectorwireError):
    """A stored model no longer matches its checksum."""


class ConflictError(SectorwireError):
    """Another process got there first, and this one's change was not made."""
