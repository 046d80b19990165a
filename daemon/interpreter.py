"""Sets the interpreter up for a long run of batches on several threads."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

SWITCH_SECONDS = 0.0005
"""A thread waits this long for the interpreter after each kernel or round trip: by default, 5 ms."""


@contextmanager
def tuned_for_batches() -> Iterator[None]:
    """Enter it once the libraries and the model are loaded, or each full collection would walk through them all."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual)
