"""The worker process: runs the functions that the pool sends, one at a time."""

import ctypes
import io
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from typing import Any

from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.device import stages
from kernelscope_engine.device.drivers import missing_cpp_runtime

_STACK_BYTES = 64 << 20
_SYNCHRONIZE, _FOREVER = 0x100000, -1
_NO_ERROR_DIALOGS = 0x8003


def _leave_with(parent: int) -> None:
    """Even from inside an endless kernel.

    It does not wait on stdin: on Windows a pending read there can hang the loading of a DLL.
    """
    if sys.platform == "win32":
        kernel32 = ctypes.windll.kernel32
        if not (handle := kernel32.OpenProcess(_SYNCHRONIZE, False, parent)):
            return
        kernel32.WaitForSingleObject(handle, _FOREVER)
    else:
        while os.getppid() == parent:
            time.sleep(0.5)
    os._exit(0)


def _answer(function: Any, args: tuple[Any, ...]) -> tuple[bool, Any]:
    try:
        return True, function(*args)
    except (InputError, DeviceError) as error:
        return False, error
    except Exception as error:
        cause = str(error).partition("\n")[0].partition(". ")[0] or type(error).__name__
        # Without that library, Intel's runtime says only that it is out of memory.
        fix = missing_cpp_runtime() or "run again or choose another device"
        message = f"The device's worker failed ({cause}); {fix}."
        return False, DeviceError(message, traceback.format_exc())


def _serve() -> None:
    # Drivers and kernels print to standard output, so answers get a private copy of it.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # A user's Python must not read the requests, as input() would, nor close them, as exit() does.
    requests, sys.stdin = sys.stdin.detach(), io.StringIO()  # type: ignore[union-attr]

    def send(message: object) -> None:
        pickle.dump(message, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()

    stages.listeners.append(send)
    try:
        while True:
            request = pickle.load(requests)
            send(stages.Stage.OTHER)
            send(_answer(*request))
            del request  # its arrays may be large
    except EOFError:
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def main(parent: int) -> None:
    # Ctrl-C reaches every process of the terminal. It ends this one at once, and in silence.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "win32":  # or a crash would wait for a click, and pass for a hang
        ctypes.windll.kernel32.SetErrorMode(_NO_ERROR_DIALOGS)
    # A long sum in a kernel is a deep syntax tree, and on Windows the main stack is small.
    sys.setrecursionlimit(10_000)
    threading.stack_size(_STACK_BYTES)
    threading.Thread(target=_serve).start()
    threading.stack_size(0)
    _leave_with(parent)


if __name__ == "__main__":
    main(int(sys.argv[1]))
