"""Measuring which input element fed each lane and each output cell."""

from dataclasses import replace

import numpy as np
import pytest

from kernelscope_engine.run.running import run_job
from kernelscope_engine.tracing.record.origins import NOT_COPIED, measure_origins
from ops.elements import Element, element_of
from ops.unfold.im2col import plan_im2col
from ops.unfold.reference import im2col_reference
from ops.unfold.spec import checked_spec
from tests.ops.unfold_cases import USUAL_TYPE, random_tensor, usual_case


def origins_of(device, job, group):
    return measure_origins(run_job(device, job, lambda: None, True, group).launches[0].trace)


def plan_of(x, window, variant, dtype, stride=1, padding=0, dilation=1, bias=False, **quantised):
    element = element_of(dtype, quantised.get("zero_point"), quantised.get("frac_bits"))
    spec = checked_spec(x.shape, window, stride, padding, dilation, bias, element)
    return plan_im2col(spec, variant, None, 3)


def expected_origins(plan):
    """The reference, run on each cell's place in the buffer."""
    places = plan.layout.cells(np.arange(plan.layout.size)).reshape(plan.spec.input_shape)
    matrix = im2col_reference(places + 1, replace(plan.spec, element=Element("f32"))) - 1
    if plan.spec.bias:
        matrix[..., -1] = NOT_COPIED
    return matrix.ravel()


@pytest.mark.parametrize("variant", USUAL_TYPE)
def test_each_lane_and_cell_is_traced_to_its_source(device, variant):
    case = usual_case(variant)
    plan = plan_of(**case)
    job = plan.job(case["x"], device, None)
    origins = origins_of(device, job, 1)
    expected = expected_origins(plan)
    assert np.array_equal(origins.buffers["dst"], expected)

    events = run_job(device, job, lambda: None, trace=True, groups=1).launches[0].trace.events
    assert len(events) == len(origins.events) > 0
    for event, lanes in zip(events, origins.events, strict=True):
        cells = event["offset"] // case["x"].itemsize + np.arange(event["lanes"])
        assert np.array_equal(lanes[: len(cells)], expected[cells] if event["is_store"] else cells)
        assert (lanes[len(cells) :] == NOT_COPIED).all()


@pytest.mark.parametrize(
    ("variant", "window", "side"), [("generic_nopad", 2, 130), ("5x5", 5, 20), ("generic", 2, 50)]
)
def test_a_type_too_narrow_for_an_index_carries_it_in_digits(best_device, variant, window, side):
    dtype = USUAL_TYPE[variant]
    x = random_tensor((1, 1, side, side), dtype)
    plan = plan_of(x, window, variant, dtype, frac_bits=1 if dtype == "qs8" else None)
    origins = origins_of(best_device, plan.job(x, best_device, None), 0)
    assert np.array_equal(origins.buffers["dst"], expected_origins(plan))


def test_a_masked_lane_has_no_origin(best_device):
    x = random_tensor((1, 1, 3, 3))
    job = plan_of(x, 3, "3x3", "f32", padding=1).job(x, best_device, None)
    at, _, middle_row, _ = origins_of(best_device, job, 0).watches[:4]
    assert (at == NOT_COPIED).all()
    assert middle_row[:3].tolist() == [NOT_COPIED, 9, 10]  # offset 3, a border row of 5, a border
