"""Builds the lessons' kernels before a class, so that no student waits for the compiler."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.pool import WORKERS_PER_POOL
from lessons._kit import Lesson
from lessons._kit.controls import Choice, Toggle, every_control
from tools.course.catalog import NAMES, lesson_named

_BUILD_NOTHING = ("data", "sub_group")


def rehearse(device: Device, progress: Callable[[int, int, str], object]) -> None:
    """`progress` gets how many runs are done, of how many, and the lesson of the last."""
    lessons = [lesson_named(name) for name in NAMES]
    runs = [(lesson, settings) for lesson in lessons for settings in variations(lesson)]

    def run(lesson: Lesson[Any], settings: Any) -> str:
        with suppress(InputError, DeviceError):  # the page will explain, if anyone asks for it
            showing = lesson.perform(settings, device)
            if settings in (lesson.defaults, *lesson.presets.values()):
                list(lesson.story(showing))
                for stage in showing.stages.names if showing.stages else []:
                    lesson.perform(replace(settings, stage=stage), device)
        return lesson.label

    with ThreadPoolExecutor(WORKERS_PER_POOL) as threads:
        for done, name in enumerate(threads.map(lambda each: run(*each), runs), start=1):
            progress(done, len(runs), name)


def variations(lesson: Lesson[Any]) -> list[Any]:
    """The presets, and every combination of the choices that count."""
    found = [lesson.defaults]
    for control in every_control(lesson.sections):
        if isinstance(control, Choice | Toggle) and control.key not in _BUILD_NOTHING:
            options = control.options if isinstance(control, Choice) else (False, True)
            applying = [settings for settings in found if control.applies(settings)]
            found += [replace(each, **{control.key: new}) for each in applying for new in options]
    return list(dict.fromkeys([*lesson.presets.values(), *found]))
