"""Holds our runs of the CUDA test kernels against real CUDA's.

    python -m benchmarks.real_cuda real.npz

If the file is missing, nvcc builds the kernels and their results are saved there, so that a
machine with no NVIDIA GPU can use them too.
"""

import ctypes
import importlib
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.device.info import Device
from kernelscope_engine.tracing.record.choosing import survey

corpus = importlib.import_module("tests.engine.tracing.cuda_kernels")

_HOST = """
#define main their_main
#include "%s"
extern "C" void *ks_upload(const void *from, size_t size) {
  void *to;
  cudaMalloc(&to, size), cudaMemcpy(to, from, size, cudaMemcpyHostToDevice);
  return to;
}
extern "C" int ks_download(void *to, const void *from, size_t size) {
  return cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost);
}
"""
_LAUNCH = """
extern "C" int ks_launch_%d(void **args, dim3 *sizes) {
  %s
  cudaLaunchKernel((void *)%s, sizes[0], sizes[1], args, %d);
  return cudaGetLastError() | cudaDeviceSynchronize();
}
"""
_AS_IN_C = {int: np.int32, float: np.float32}


def _built(file: str, folder: Path) -> ctypes.CDLL:
    text = _HOST % (corpus.FOLDER / file)
    for number, case in enumerate(corpus.CASES.values()):
        if case.file == file:
            names = list(case.data()[0])
            copies = "".join(
                f"cudaMemcpyToSymbol({name}, *(void **)args[{names.index(name)}], sizeof {name}, "
                "0, cudaMemcpyDeviceToDevice);"
                for name in case.constants
            )
            text += _LAUNCH % (number, copies, case.kernel, sum(case.shared.values()))
    source, library = folder / file, folder / f"{file}.so"
    source.write_text(text, encoding="utf-8")
    options = "-std=c++17", "-arch=native", "-shared", "-Xcompiler=-fPIC"
    subprocess.run(["nvcc", *options, source, "-o", library], check=True)
    loaded = ctypes.CDLL(str(library))
    loaded.ks_upload.restype = ctypes.c_void_p
    return loaded


def _run(library: ctypes.CDLL, number: int, case: Any) -> dict[str, Array]:
    given, outputs = case.data()
    values = {}
    for name, value in given.items():
        if isinstance(value, np.ndarray):
            start = value.tobytes()
            value = np.uintp(library.ks_upload(start, ctypes.c_size_t(len(start))))
        values[name] = np.array(value, _AS_IN_C.get(type(value)))
    pointers = np.array([value.ctypes.data for value in values.values()], np.uintp)
    sizes = np.array([(*size, 1, 1)[:3] for size in (case.grid, case.block)], np.uint32)
    status = library[f"ks_launch_{number}"](pointers.ctypes, sizes.ctypes)
    results = {name: np.empty_like(output.value) for name, output in outputs.items()}
    for name, result in results.items():
        address, size = ctypes.c_void_p(int(values[name])), ctypes.c_size_t(result.nbytes)
        status |= library.ks_download(result.ctypes, address, size)
    if status:
        raise RuntimeError(f"{case.kernel} ended with CUDA's error {status}")
    return {f"{case.kernel}: {name}": result for name, result in results.items()}


def _real_results() -> dict[str, Any]:
    files = sorted({case.file for case in corpus.CASES.values()})
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        built = pool.map(lambda file: _built(file, Path(folder)), files)
        libraries = dict(zip(files, built, strict=True))
        runs = [_run(libraries[c.file], n, c) for n, c in enumerate(corpus.CASES.values())]
    return {name: result for run in runs for name, result in run.items()}


def _compare(device: Device | None, real: Mapping[str, Array]) -> bool:
    """With no device, NumPy's answers are held against CUDA's."""
    verdicts: Counter[str] = Counter()
    errors = []
    for case in corpus.CASES.values():
        ours = {name: output.value for name, output in case.data()[1].items()}
        try:
            if device:
                trace = case.recorded(device)
                assert not trace.findings, trace.findings[0].message
                ours = {name: trace.buffers[name] for name in ours}
            pairs = [(ours[name], real[f"{case.kernel}: {name}"]) for name in ours]
            for got, wanted in pairs:
                corpus.assert_same(got, wanted, case.kernel)
        except (InputError, DeviceError, AssertionError) as error:
            verdicts["refused" if isinstance(error, InputError) else "FAILED"] += 1
            print(f"  {case.kernel}: {str(error)[:600]}")
            continue
        is_equal = all(got.tobytes() == wanted.tobytes() for got, wanted in pairs)
        verdicts["bit for bit" if is_equal else "within rounding"] += 1
        if not is_equal:
            errors.append(max(abs(a.ravel() - b.ravel()).max() / abs(b).max() for a, b in pairs))
    print(f"{device or 'NumPy'}: {', '.join(f'{n} {what}' for what, n in verdicts.items())}")
    if errors:
        print(f"  error over largest value: mean {np.mean(errors):.1e}, worst {max(errors):.1e}")
    return not verdicts["FAILED"]


def main(saved: Path) -> int:
    if not saved.exists():
        np.savez(saved, **_real_results())
    real = dict(np.load(saved))
    agrees = [_compare(device, real) for device in (None, *survey().devices)]
    return int(not all(agrees))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
