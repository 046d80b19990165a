"""Sets the interpreter up for a long run of batches on several threads."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

SWITCH_SECONDS = 0.0005
"""A thread waits this long for the interpreter after each kernel or round trip: by default, 5 ms."""
OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""More than the batches in hand hold, so that the collector does not walk through each of them again and again."""


@contextmanager
def tuned_for_batches() -> Iterator[None]:
    """Enter it once the libraries and the model are loaded, or each full collection would walk through them all."""
    usual_switch, usual_thresholds = sys.getswitchinterval(), gc.get_threshold()
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        gc.set_threshold(*usual_thresholds)
        sys.setswitchinterval(usual_switch)
