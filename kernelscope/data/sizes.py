"""How much is read. Each limit is checked before anything is unpacked."""

from kernelscope.errors import InputError

MOST_FILE_BYTES = 20 * 2**20
MOST_TEXT_BYTES = 4 * 2**20
MOST_VALUES = 2**20  # in all of a file's arrays together
MOST_ARRAYS = 64
MOST_AXES = 8
MOST_PIXELS = 25_000_000
LONGEST_SIDE = 1024  # a larger picture is scaled down as it is read


def check_amount(amount: int, most: int, unit: str) -> None:
    if amount > most:
        raise InputError(f"There are {amount:,} {unit}, past the limit of {most:,}; use fewer.")
