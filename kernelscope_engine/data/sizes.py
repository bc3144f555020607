"""How much is read. Each limit is checked before anything is unpacked."""

from kernelscope_engine.base.errors import InputError

MOST_FILE_BYTES = 20 * 2**20
MOST_CHARACTERS = 2**22
MOST_LINES = 2**15
MOST_WRITTEN_NUMBERS = 2**18  # text is read in Python, which holds up every other user
MOST_VALUES = 2**20  # in all of a NumPy file's arrays together
MOST_ARRAYS = 64
MOST_AXES = 8
MOST_PIXELS = 25_000_000
LONGEST_SIDE = 1024  # a larger picture is scaled down as it is read


def check_amount(amount: int, most: int, unit: str) -> None:
    if amount > most:
        raise InputError(f"There are {amount:,} {unit}, past the limit of {most:,}; use fewer.")
