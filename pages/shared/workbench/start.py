"""What a kernel that stands alone begins from: an example of ours, or someone's link."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from kernelscope_engine.tracing.parse.pasted import language_of
from pages.shared.editor import Draft
from tools.workbench.examples import EXAMPLES
from tools.workbench.setup import Setup

# In a draft, whatever the kernel's language.
_KERNEL, REFERENCE = "kernel.cl", "reference.py"


@dataclass(frozen=True)
class Start:
    key: str
    setup: Setup  # but for its form
    values: Mapping[str, str]
    is_ours: bool = True
    released: Mapping[str, str] | None = None  # the values of release 0.1.0, if they were others

    @property
    def originals(self) -> dict[str, str]:
        return editor_files(self.setup)

    def is_for(self, kernel: str) -> bool:
        """Of a template, any instance will do."""
        return kernel.partition("<")[0] == self.setup.kernel.partition("<")[0]

    def with_draft(self, draft: Draft, language: str) -> Setup:
        files = {**self.originals, **draft.files}
        source, reference = files.pop(_KERNEL), files.pop(REFERENCE)
        is_cuda = (language or language_of(source, *files.values())) == "cuda"
        lines = (line.strip() for line in reference.splitlines())
        return replace(
            self.setup,
            files={"kernel.cu" if is_cuda else _KERNEL: source, **files},
            defines=(draft.defines or self.setup.defines).strip(),
            language=language,
            reference=reference if any(line[:1] not in ("", "#") for line in lines) else "",
        )

    def draft_of(self, setup: Setup) -> Draft:
        """The one that has its text."""
        files = dict.fromkeys(self.originals, "") | editor_files(setup)
        changed = {name: text for name, text in files.items() if text != self.originals.get(name)}
        defines = "" if setup.defines == self.setup.defines else setup.defines or " "
        return Draft(self.key, changed, defines)


def from_example(name: str) -> Start:
    example = EXAMPLES[name]
    setup = Setup({_KERNEL: example.source}, kernel=example.kernel, reference=example.reference)
    return Start(f"workbench {name}", setup, example.form, released=example.released)


def editor_files(setup: Setup) -> dict[str, str]:
    """With the line ends that the editor gives them."""
    (_, source), *headers = setup.files.items()
    files = {_KERNEL: source, REFERENCE: setup.reference}
    files |= {f"./{name}" if name in files else name: text for name, text in headers}
    return {name: text.replace("\r\n", "\n").replace("\r", "\n") for name, text in files.items()}
