"""Which package may import which."""

import ast
import sys
import tomllib
from collections.abc import Iterator
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
SQL = {"sqlalchemy", "alembic", "psycopg", "sqlite3"}
NEVER_SHIPPED = {"tests", "benchmarks"}
FORBIDDEN = {
    "classifiers": {"daemon", "monitoring", "migrations", "kafka", "prometheus_client", "pickle", *SQL},
    "monitoring": {"daemon", "classifiers", "migrations", "kafka", "pickle", *SQL},
    "migrations": {"daemon", "classifiers", "monitoring"},
    "daemon": {"pickle"},
}
EXPERIMENTS = "classifiers.experiments"


def imports(source: str, package: str) -> Iterator[str]:
    """Every module that the source may import, inside functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imports_under(package: str) -> list[tuple[Path, str]]:
    paths = [path.relative_to(ROOT) for path in (ROOT / package).rglob("*.py")]
    assert paths
    return [(path, name) for path in paths for name in imports((ROOT / path).read_text(), ".".join(path.parent.parts))]


def test_relative_and_late_imports_are_seen() -> None:
    source = "import a.b\ndef late():\n    from ..experiments import tables"
    assert list(imports(source, "classifiers.names")) == ["a.b", "classifiers.experiments.tables"]


@pytest.mark.parametrize("package", FORBIDDEN)
def test_package_keeps_to_its_own_job(package: str) -> None:
    forbidden = FORBIDDEN[package] | NEVER_SHIPPED
    assert [(path, name) for path, name in imports_under(package) if name.partition(".")[0] in forbidden] == []


def test_only_the_experiment_command_imports_the_experiments() -> None:
    importers = {path for package in FORBIDDEN for path, name in imports_under(package) if name.startswith(EXPERIMENTS)}
    assert [path for path in importers if "experiment" not in str(path)] == []


def test_every_imported_library_is_declared() -> None:
    """Otherwise it may be here only because a test tool, or another library, happens to need it."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    used = {
        name.partition(".")[0]
        for package in FORBIDDEN
        for path, name in imports_under(package)
        if "experiment" not in str(path)  # these need an extra
    }
    distributions = packages_distributions()
    libraries = used - set(FORBIDDEN) - sys.stdlib_module_names
    assert {name for name in libraries if declared.isdisjoint(map(canonicalize_name, distributions[name]))} == set()
