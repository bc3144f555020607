"""Functions that stand in for CUDA's own. The recorder does not look inside them."""

from collections.abc import Sequence

from kernelscope_engine.tracing.parse.translated import LIBRARY

# Any update is a compare-and-swap of the word that holds the value.
_ATOMIC = """\
static {type} {name}__{space}(volatile __{space} {type} *at, {parameters}) {{
  union {{ {word} word; {type} parts[sizeof({word}) / sizeof({type})]; }} seen, next;
  const uint part = (size_t)at % sizeof({word}) / sizeof({type});
  volatile __{space} {word} *word = (volatile __{space} {word} *)(at - part);
  {word} found = *word;
  do {{
    next.word = seen.word = found;
    next.parts[part] = {after}(seen.parts[part], {operands});
    found = {swap}(word, seen.word, next.word);
  }} while (found != seen.word);
  return seen.parts[part];
}}"""
_WIDE_ATOMICS = "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable"


class Library:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._definitions: dict[str, None] = {}

    @property
    def text(self) -> str:
        return "\n".join(self._definitions)

    def function(self, name: str, result: str, parameters: Sequence[str], value: str) -> str:
        """The name of one that returns `value`."""
        rest = f"({', '.join(parameters) or 'void'}) {{ return {value}; }}"
        own = self._names.setdefault(name + result + rest, f"{LIBRARY}{name}_{len(self._names)}")
        self._definitions[f"static {result} {own}{rest}"] = None
        return own

    def atomic(
        self, operation: str, type_: str, size: int, operands: Sequence[str], value: str
    ) -> str:
        """Its name, up to the address space. `value` is what it leaves in place of `old`."""
        parameters = [f"{type_} {each}" for each in operands]
        after = self.function("after", type_, [f"{type_} old", *parameters], value)
        name = after.replace("after", f"atomic_{operation}")
        word, swap = ("ulong", "atom_cmpxchg") if size == 8 else ("uint", "atomic_cmpxchg")
        if size == 8:
            self._definitions[_WIDE_ATOMICS] = None
        lists = {"parameters": ", ".join(parameters), "operands": ", ".join(operands)}
        for space in ("global", "local"):
            words = {"type": type_, "word": word, "swap": swap, "after": after, "space": space}
            self._definitions[_ATOMIC.format(name=name, **words, **lists)] = None
        return name
