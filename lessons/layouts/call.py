"""The lesson's run as a public call of `ops`."""

from kernelscope.view.call import Call
from lessons.layouts.experiment import Experiment, element_for, operands
from lessons.layouts.settings import TRANSPOSE, WHY
from lessons.matrices.pitch import pitch_of


def call_of(e: Experiment) -> Call:
    s = e.settings
    (a, b), lanes = operands(s), element_for(s).lanes
    pitches = pitch_of(a, lanes, s.extra_pitch), pitch_of(b, lanes, s.extra_pitch)
    options: dict[str, object]
    if s.stage == WHY and e.comparison:
        variant = "midgard" if e.comparison.as_is.run.ok else "unshaped"  # the page's verdict
        options = {"pitch": pitches, "offset": (s.offset, s.offset), "variant": variant}
        options |= {"local_size": 1} | ({} if s.bits == 8 else {"accumulate": "f32"})
        return Call("gemm_u8" if s.bits == 8 else "gemm", {"a": a, "b": b}, options)
    options = {"offset": s.offset, "local_size": (s.group_x, s.group_y)}
    if s.stage == TRANSPOSE:
        return Call("transpose", {"b": b}, {"pitch": pitches[1], **options})
    return Call("interleave", {"a": a}, {"pitch": pitches[0], **options})
