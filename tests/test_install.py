"""An installed copy works far from the checkout.

Each copy gets an environment of its own, which borrows the libraries of this one so that nothing is downloaded.
"""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from daemon.demo.sample import Sample

ROOT = Path(__file__).parents[1]


def run(*command: str | Path, cwd: Path) -> str:
    finished = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def wheel(folder: Path) -> str:
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, cwd=ROOT)
    return str(next(folder.glob("*.whl")))


def git_url(folder: Path) -> str:
    """A repository of what `git add --all` would commit, so that work in progress is tested too."""
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("git and a clone are needed")
    run("git", "init", "--quiet", cwd=folder)
    run("git", f"--work-tree={ROOT}", "add", "--all", cwd=folder)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run("git", *author, "commit", "--quiet", "--message=Snapshot", cwd=folder)
    return f"git+{folder.as_uri()}"


def lend_kernels(site: Path) -> None:
    """The checkout's compiled kernels spare each copy a minute. They are taken if the sources are the same."""
    for cached in ROOT.glob("classifiers/**/*.nb[ic]"):
        (site / cached.parent.relative_to(ROOT)).mkdir(exist_ok=True)
        shutil.copy(cached, site / cached.relative_to(ROOT))


@pytest.mark.parametrize("source", [wheel, git_url])
def test_installed_copy_imports_trains_and_labels(
    source, sample: Sample, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    environment, built, elsewhere = (tmp_path / name for name in ("environment", "built", "elsewhere"))
    built.mkdir()
    elsewhere.mkdir()
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("SECTORWIRE_HTTP_PORT", "0")
    monkeypatch.setenv("SECTORWIRE_NER_PIPELINE", "builtin")  # all that a plain install has

    venv.create(environment, symlinks=True)
    python, sectorwire = environment / "bin/python", environment / "bin/sectorwire"
    site = next(environment.glob("lib/*/site-packages"))
    # A folder named in a .pth file has its own .pth files ignored, and with them the editable install.
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(python, "-m", "pip", "install", *offline, source(built), cwd=elsewhere)
    where = "import classifiers, daemon, migrations, monitoring; print(daemon.__file__)"
    assert run(python, "-c", where, cwd=elsewhere).startswith(str(site))
    assert (site / "daemon/http/console/index.html").exists()
    lend_kernels(site)

    run(sectorwire, "import", sample.train, cwd=elsewhere)
    run(sectorwire, "retrain", "--wait", cwd=elsewhere)
    run(sectorwire, "run", "--from", sample.stream, cwd=elsewhere)
    status = json.loads(run(sectorwire, "status", "--json", cwd=elsewhere))
    assert (status["model_version"], status["articles"], status["rejects"]) == (1, 200, 0)
