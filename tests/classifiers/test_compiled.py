import os
import shutil
import subprocess
import sys
from pathlib import Path

from classifiers import compiled

OUTER = """
from classifiers.compiled import kernel
from classifiers.inner import value

@kernel
def answer():
    return value()
"""
INNER = """
from classifiers.compiled import inline

@inline
def value():
    return {}
"""
ASK = "from classifiers.outer import answer; print(answer(), len(answer.stats.cache_hits))"


def test_cached_kernel_is_used_until_a_helper_in_another_file_changes(tmp_path):
    (package := tmp_path / "classifiers").mkdir()
    shutil.copy(Path(compiled.__file__), package)
    (package / "__init__.py").touch()
    (package / "outer.py").write_text(OUTER)
    answers = []
    for value in (1, 1, 22):
        (package / "inner.py").write_text(INNER.format(value))
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        answers.append(subprocess.check_output([sys.executable, "-c", ASK], cwd=tmp_path, env=variables).split())
    assert answers == [[b"1", b"0"], [b"1", b"1"], [b"22", b"0"]]
