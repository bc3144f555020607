"""What importing the package brings with it."""

import subprocess
import sys

from kernelscope_engine.base.paths import ROOT


def test_importing_the_package_does_not_load_opencl():
    code = "import sys; from kernelscope import ops; print(ops.__name__, 'pyopencl' in sys.modules)"
    answer = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert answer.split() == ["ops", "False"]
