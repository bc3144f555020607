"""The worker process: runs the functions that the pool sends, one at a time."""

import os
import pickle
import queue
import sys
import threading
import traceback
from typing import IO, Any

from kernelscope_engine.base.errors import DeviceError, InputError


def _read_requests(stream: IO[bytes], requests: "queue.Queue[Any]") -> None:
    try:
        while True:
            requests.put(pickle.load(stream))
    except EOFError:
        pass
    except Exception:
        traceback.print_exc()
    # The parent is gone. Leave at once, even from inside an endless kernel.
    os._exit(0)


def _answer(function: Any, args: tuple[Any, ...]) -> tuple[bool, Any]:
    try:
        return True, function(*args)
    except (InputError, DeviceError) as error:
        return False, error
    except Exception as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        message = f"The device's worker failed ({cause}); run again or choose another device."
        return False, DeviceError(message, traceback.format_exc())


def main() -> None:
    # Drivers and kernels print to standard output, so answers get a private copy of it.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.setrecursionlimit(10_000)  # a long sum in a kernel is a deep syntax tree
    requests: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_read_requests, args=(sys.stdin.buffer, requests), daemon=True).start()
    while True:
        pickle.dump(_answer(*requests.get()), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


if __name__ == "__main__":
    main()
