"""The ways to install the package. They fetch its dependencies from the package index."""

import os
import re
import subprocess
import sys
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FRAMEWORKS = {"torch", "jax", "jaxlib", "mlx"}
BUILD = (sys.executable, "-m", "build", "--no-isolation")
PIP = (sys.executable, "-m", "pip")


def run(*command, **variables):
    """The command's output, with no path to any other copy of the package."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    # Unoptimized, the extension compiles in a third of the time.
    environment |= {"SKBUILD_CMAKE_BUILD_TYPE": "Debug", **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout


def imported_from(requirement, folder):
    """Installs into a new environment, and gives the path of the extension that it imports."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    run(*PIP, "--python", python, "install", "--no-compile", requirement)
    return Path(run(python, "-c", "import vmapcheck; print(vmapcheck._engine.__file__)").strip())


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    run(*BUILD, "--sdist", "--outdir", folder, ROOT)
    return next(folder.glob("*.tar.gz"))


@pytest.fixture(scope="module")
def sources(sdist):
    run("tar", "-xf", sdist, "-C", sdist.parent)
    return sdist.with_name(sdist.name.removesuffix(".tar.gz"))


@pytest.fixture(scope="module")
def wheel(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(*BUILD, "--wheel", "--outdir", folder, sources)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def extension(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return archive.extract("vmapcheck/_engine.abi3.so", wheel.parent)


def test_the_sdist_holds_nothing_built(sdist):
    with tarfile.open(sdist) as archive:
        names = [name.partition("/")[2] for name in archive.getnames()]
    assert "python/engine/module.c" in names
    assert [name for name in names if re.search(r"^build|\.(so|o|pyc)$|_cache/", name)] == []


def test_the_wheel_is_typed_and_serves_every_supported_python(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {"vmapcheck/py.typed", "vmapcheck/_engine.pyi"} <= set(archive.namelist())
        assert "pytest_vmapcheck/session.py" in archive.namelist()
    assert "-cp310-abi3-" in wheel.name


def test_the_wheel_has_the_notices_of_what_is_linked_in(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/licenses/" in name]
        notices = {Path(name).stem: archive.read(name) for name in names}
    assert set(notices) == {"LICENSE", "Jansson", "Random123"}
    assert b"Petri Lehtinen" in notices["Jansson"] and b"D. E. Shaw" in notices["Random123"]


def test_a_wheel_from_the_sdist_installs_without_any_framework(wheel, tmp_path):
    extension = imported_from(wheel, tmp_path)
    assert extension.is_relative_to(tmp_path)
    assert not FRAMEWORKS & {path.name for path in extension.parents[1].iterdir()}


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_git_url_installs_and_checks_a_function(tmp_path):
    assert imported_from(f"git+{ROOT.as_uri()}", tmp_path).is_relative_to(tmp_path)
    # A .pth file's folders come last, so the framework is borrowed and the package is not.
    framework = Path(pytest.importorskip("mlx.core").__file__).parents[1]
    (next(tmp_path.glob("lib/*/site-packages")) / "borrowed.pth").write_text(f"{framework}\n")
    script = """
import mlx.core as mx, vmapcheck
result = vmapcheck.check(mx.multiply, mx.ones((2, 3)), mx.ones((2, 3)), profile="quick")
print(result.ok, vmapcheck.__file__)
"""
    assert run(tmp_path / "bin" / "python", "-I", "-c", script).startswith(f"True {tmp_path}")


def test_the_extension_needs_only_the_c_library(extension):
    needed = set(re.findall(r"NEEDED +(lib\w+)", run("objdump", "--private-headers", extension)))
    assert {"libc"} <= needed <= {"libc", "libm", "libdl", "libpthread", "librt"}


def test_the_extension_exports_only_its_init_function(extension):
    symbols = run("nm", "--dynamic", "--defined-only", extension).splitlines()
    assert [symbol.split()[-1] for symbol in symbols] == ["PyInit__engine"]


def test_a_source_build_names_the_library_that_it_lacks(sources, tmp_path):
    hidden = {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
    with pytest.raises(RuntimeError, match=r"(?s)Jansson was not found.*libjansson-dev"):
        run(*BUILD, "--wheel", "--outdir", tmp_path, sources, **hidden)


def test_importing_the_package_imports_no_framework():
    script = "import sys, vmapcheck; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "vmapcheck._engine" in modules
    assert not FRAMEWORKS & modules
