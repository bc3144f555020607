"""The precision lesson shows what the device's arithmetic did."""

import struct
from dataclasses import replace

import numpy as np
import pytest

from kernelscope_engine.scene.model import Role
from lessons._kit.number_formats import F16_IN_F32, FORMATS, Terms
from lessons.precision import (
    EXACT,
    IDEAL,
    PRODUCT,
    SUM,
    A,
    B,
    Settings,
    errors,
    lesson,
    sum_of_ones,
)
from tests.lessons.truth import at_the_end, captions, panel, run_python


def ledger(scene, depth):
    return (
        each.reshape(-1, each.shape[2])[: depth + 1] for each in at_the_end(scene, "Term by term")
    )


@pytest.mark.parametrize("name", FORMATS)
def test_the_ledger_follows_the_chosen_cell(best_device, name):
    chosen = Settings(k=11, row=2, column=6, seed=3, stage=name)
    showing = lesson.perform(chosen, best_device)
    values, roles = ledger(showing.scene, chosen.k)
    a, b = chosen.reals
    assert showing.run.ok
    assert np.allclose(values[:-1, [A, B]].T, [a[2], b[:, 6]], atol=2**-6, rtol=0)
    assert np.allclose(np.cumsum(values[:-1, PRODUCT]), values[:-1, SUM], atol=0.01, rtol=0)
    assert values[-1, IDEAL] == pytest.approx((a @ b)[2, 6])
    assert values[-1, SUM] == panel(showing.scene, "Result").values[0, 2, 6]
    is_exact = np.isclose(values[:-1, PRODUCT], values[:-1, EXACT], rtol=1e-14, atol=0)
    assert np.array_equal(roles[:-1, PRODUCT] == Role.DATA, is_exact)
    assert is_exact.all() == (name in (F16_IN_F32, "u8"))
    assert (Role.ROUNDED in roles[:-1, SUM]) == name.startswith("f")
    assert Role.FAULT not in roles
    assert run_python(showing.call.program()).output.dtype == showing.run.output.dtype


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("f32", lambda x: struct.unpack("I", struct.pack("f", x))[0]),
        ("f16", lambda x: struct.unpack("H", struct.pack("e", x))[0]),
        ("qs8", lambda x: round(x * 2**5) % 2**16),
    ],
)
def test_the_bits_are_those_of_the_sum(best_device, name, pattern):
    chosen = Settings(row=1, column=1, stage=name)
    scene = lesson.perform(chosen, best_device).scene
    values, _ = ledger(scene, chosen.k)
    assert values[-2, SUM] < 0
    assert at_the_end(scene, "Accumulator")[0][0, 1, 0] == pattern(values[-2, SUM])


def test_the_ones_stop_at_2048(best_device):
    scene = lesson.perform(lesson.presets["4,096 ones"], best_device).scene
    lost = [k for k, caption in enumerate(captions(scene)) if "the term is lost" in caption]
    assert lost == [*range(2048, 4096)]
    assert scene.opening - 1 in lost
    assert [sum_of_ones(name, best_device) for name in ("f16", F16_IN_F32)] == [2048, 4096]


def test_saturation_is_marked_where_it_struck(best_device):
    chosen = lesson.presets["Saturation"]
    result = panel(lesson.perform(chosen, best_device).scene, "Result")
    exact, struck = np.matmul(*chosen.reals), result.roles[0] == Role.FAULT
    assert struck[exact > 2.05].all()
    assert not struck[exact < 1.9].any()
    assert set(result.values[0][struck]) == {127 / 64}
    roomy = lesson.perform(replace(chosen, qs8_bits=4), best_device)
    assert not Terms(roomy.settings.product, roomy.trace).saturated.any()


def test_a_half_sum_that_overflows_on_the_way_is_named(best_device):
    showing = lesson.perform(Settings(largest=250.0, k=16), best_device)
    assert not showing.run.ok
    assert showing.note == "the accumulator overflowed"


@pytest.mark.parametrize("data", ["random", "positive"])
def test_more_bits_give_less_error(best_device, data):
    mean = {
        n: e.mean() for n, e in errors(Settings(k=12, data=data, qs8_bits=4), best_device).items()
    }
    assert mean["f32"] < 1e-6 < mean[F16_IN_F32] < mean["u8"] < 0.02 < mean["qs8"] < 0.2
    assert mean[F16_IN_F32] < mean["f16"] < mean["qs8"]
