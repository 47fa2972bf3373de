"""Real editable installs of the checkout, in a Python that planrun did not set up."""

import pytest

from tests.support.project import tasks

pytestmark = pytest.mark.timeout(900)

_SETUPTOOLS = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'
_HATCH = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
# For each package: its folder within its project, and the rest of its pyproject.toml.
_PACKAGES = {
    "by_path": ("src/by_path", _SETUPTOOLS),
    "by_finder": ("by_finder", _SETUPTOOLS),
    "renamed": ("lib", f'{_SETUPTOOLS}[tool.setuptools.package-dir]\nrenamed = "lib"\n'),
    "namespace": ("namespace", f'{_SETUPTOOLS}[tool.setuptools]\npackages = ["namespace"]\n'),
    "by_hatch": ("by_hatch", f"{_HATCH}[tool.hatch.build]\ndev-mode-exact = true\n"),
    "strict": ("src/strict", _SETUPTOOLS),
}
_TESTS = f"""\
import importlib.util, pkgutil, subprocess, sys
import pytest

@pytest.mark.parametrize("name", {list(_PACKAGES)})
def test_it_is_the_lanes(name):
    assert importlib.import_module(name + ".changed").NEW
    assert not importlib.util.find_spec(name + ".gone")
    modules = pkgutil.iter_modules(sys.modules[name].__path__)
    assert {{each.name for each in modules}} == {{"added", "changed"}}
    subprocess.run([sys.executable, "-c", "import %s.added" % name], env={{}}, check=True)
"""


@pytest.mark.extra
def test_each_kind_of_editable_install_is_imported_from_the_lane(project):
    files = {".gitignore": "*.egg-info\nbuild\n", "tests/test_all.py": _TESTS}
    for name, (folder, rest) in _PACKAGES.items():
        manifest = f'[project]\nname = "{name}"\nversion = "1"\n{rest}'
        modules = ("changed", "gone") if name == "namespace" else ("changed", "gone", "__init__")
        files[f"api/{name}/pyproject.toml"] = manifest
        files |= {f"api/{name}/{folder}/{module}.py": "NEW = False\n" for module in modules}
    project.commit(files)
    venv = project.scratch / "venv"
    project.sh("python3", "-m", "venv", venv)
    install = (venv / "bin/pip", "install", "-q")
    project.sh(*install, "pytest", *(f"-eapi/{name}" for name in _PACKAGES if name != "strict"))
    project.sh(*install, "-eapi/strict", "--config-settings=editable_mode=strict")
    folders = " ".join(f"api/{name}/{folder}" for name, (folder, _) in _PACKAGES.items())
    work = "echo NEW = True > $f/changed.py; mv $f/gone.py $f/added.py"
    body = f"shell: `for f in {folders}; do {work}; done`\ncheck: `PYTHONPATH=src pytest -q`"

    project.run(
        tasks(body, settings={"setup": [], "checks": []}),
        env={"PATH": f"{venv}/bin:{project.env['PATH']}"},
    )

    assert project.ticks() == "x"
