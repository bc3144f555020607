"""The layouts lesson, as its page sees it."""

from matplotlib.figure import Figure

from kernelscope_engine.device.info import Device
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import Theme
from lessons._kit.lesson import Lesson, Showing, Stages
from lessons._kit.matrices.reshape_scene import reshape_scene
from lessons.layouts import prose
from lessons.layouts.cache_scene import cache_scene
from lessons.layouts.call import call_of
from lessons.layouts.experiment import Experiment, compare, operands, reshape
from lessons.layouts.settings import INTERLEAVE, PRESETS, SECTIONS, STAGES, WHY, Settings
from lessons.layouts.story import story
from ops.matrices.reference import interleave_reference, transpose_reference


def perform(settings: Settings, device: Device) -> Showing[Experiment]:
    stage = settings.stage if settings.stage in STAGES else INTERLEAVE
    strip = Stages(STAGES, stage, INTERLEAVE, "Watch", prose.stage_detail(settings, stage))
    if stage == WHY:
        both = compare(settings, device)
        run = both.reshaped.run if both.as_is.run.ok else both.as_is.run
        return Showing(Experiment(settings, both), run, cache_scene(both), stages=strip)
    run = reshape(settings, stage == INTERLEAVE, device)
    (trace,) = run.traces
    scene = reshape_scene(trace, settings.sub_group)
    return Showing(Experiment(settings, None), run, scene, stages=strip)


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    a, _ = operands(settings)
    return side_by_side({"A": a, "Interleaved by NumPy": interleave_reference(a)}, theme)


LESSON = Lesson(
    name="Layouts",
    title=prose.TITLE,
    aim=prose.AIM,
    defaults=Settings(),
    sections=SECTIONS,
    presets=PRESETS,
    perform=perform,
    story=story,
    call=call_of,
    numpy_alone=numpy_alone,
    references=[interleave_reference, transpose_reference],
)
