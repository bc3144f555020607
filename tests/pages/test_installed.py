"""The package as pip installs it, from a wheel and from a git URL, used outside the checkout."""

import os
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from kernelscope_engine.base.paths import ROOT
from tests.pages.test_serving import check_a_deep_link

pytestmark = pytest.mark.exhaustive

FOLDERS = ("pages", "tools", "lessons", "ops", "kernels", "kernelscope_engine", ".streamlit")
OWN_MODULES = ("ops", "tools", "lessons", "pages")
USE = """
import kernelscope
from kernelscope import ops as operations

assert kernelscope.__file__.startswith(sys.prefix)
run = operations.im2col([[[[1, 2, 3], [4, 5, 6]]]], 2, trace=True)
assert run.ok
source = "__kernel void twice(__global int *p) { p[get_global_id(0)] *= 2; }"
trace = kernelscope.record(source, "twice", 3, args={"p": [4, 5, 7]})
assert trace.buffers["p"].tolist() == [8, 10, 14]
assert "data-scene" in run._repr_html_() and "data-scene" in trace._repr_html_()
"""
OWN = f"""
for name in {OWN_MODULES}:
    assert __import__(name).OWNER == "the user", name
"""
ADD_THEIR_FOLDER = "sys.path.append('own')"


def output_of(*command, cwd=ROOT):
    return subprocess.check_output(command, cwd=cwd, text=True)


def needed_by(package, extras=()):
    """The packages that it declares, and theirs, as this environment has them."""
    for wanted in map(Requirement, package.requires or ()):
        if not wanted.marker or any(wanted.marker.evaluate({"extra": e}) for e in ("", *extras)):
            yield (found := metadata.distribution(wanted.name))
            yield from needed_by(found, wanted.extras)


def lend(packages, site):
    """Links stand in for a second download: Intel's runtime alone is 0.8 GB."""
    for package in {each.name: each for each in packages}.values():
        for path in {file if ".." in file.parts else file.parts[0] for file in package.files}:
            link = Path(os.path.normpath(site / path))
            if not link.exists() and path != "__pycache__":
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(package.locate_file(path))


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """The folder of commands of an environment with Kernelscope and only what it declares."""
    folder = tmp_path_factory.mktemp("installed")
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        output_of(sys.executable, "-m", "build", "--wheel", "--outdir", folder)
        (source,) = folder.glob("*.whl")
    venv.create(folder, symlinks=True)
    pip = sys.executable, "-m", "pip", "--python", folder
    output_of(*pip, "install", "--no-deps", source)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (package,) = metadata.distributions(path=[str(site)])
    assert {each.name for each in site.iterdir() if each.suffix != ".dist-info"} == {"kernelscope"}
    lend(needed_by(package), site)
    output_of(*pip, "check", cwd=folder)
    return folder / "bin"


def test_every_file_of_the_application_travels(installed):
    (package,) = installed.parent.glob("lib/*/site-packages/kernelscope")
    for folders, place in [(FOLDERS, package / "course"), (["kernelscope"], package.parent)]:
        files = output_of("git", "ls-files", *folders).splitlines()
        assert files
        assert [each for each in files if not (place / each).exists()] == []


@pytest.mark.parametrize(
    "steps",
    [(ADD_THEIR_FOLDER, OWN, USE, OWN), (USE, ADD_THEIR_FOLDER, OWN)],
    ids=["before", "after"],
)
def test_a_user_s_own_modules_keep_their_names(installed, steps, tmp_path, best_device):
    (tmp_path / "own").mkdir()
    for name in OWN_MODULES:
        (tmp_path / "own" / f"{name}.py").write_text("OWNER = 'the user'")
    output_of(installed / "python", "-I", "-c", "\n".join(["import sys", *steps]), cwd=tmp_path)


def test_the_command_finds_the_same_device_and_serves_the_app(
    installed, harness, serve, visit, best_device, tmp_path
):
    command = str(installed / "kernelscope")
    assert f"0  {best_device}\n" in output_of(command, "devices", cwd=tmp_path)
    address = serve({"PYTHONPATH": ""}, [command, "--no-browser", "--port={port}"])
    check_a_deep_link(harness, visit, address)
