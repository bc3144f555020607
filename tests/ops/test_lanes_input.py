"""What concat, conv3x3 and binarize accept, and what they say of the rest."""

import numpy as np
import pytest

import ops
from kernelscope import InputError
from kernelscope_engine.base.limits import MAX_ELEMENTS, MAX_EXTENT
from ops.lanes.conv3x3 import align_once
from tests.ops.lane_cases import assert_same_bits
from tests.ops.matrix_cases import small_integers

SHAPES = {
    "concat": [(2, 3, 4, 13), (2, 1, 4, 13)],
    "conv3x3": [(2, 3, 4, 13), (5, 3, 3, 3)],
    "binarize": [(2, 3, 4, 13), (3,)],
}


def arrays_for(operation):
    return [
        small_integers(shape, seed).astype("f2") for seed, shape in enumerate(SHAPES[operation])
    ]


def call(operation, arrays=None, **keywords):
    arrays = arrays or arrays_for(operation)
    return getattr(ops, operation)(*([arrays] if operation == "concat" else arrays), **keywords)


FORMS = {
    "Fortran": np.asfortranarray,
    "strided": lambda array: array.repeat(2, axis=-1)[..., ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "big-endian": lambda array: array.astype(">f2"),
    "float64": lambda array: array.astype(float),
    "lists": lambda array: array.tolist(),
    "lists of integers": lambda array: array.astype(int).tolist(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("operation", SHAPES)
def test_any_form_of_array_gives_the_same_result(best_device, operation, form):
    usual = call(operation, device=best_device).output
    run = call(operation, [*map(FORMS[form], arrays_for(operation))], device=best_device)
    # concat takes NumPy's default types as f32.
    is_widened = operation == "concat" and form.startswith(("float64", "lists"))
    assert_same_bits(run.output, usual.astype("f4") if is_widened else usual)
    assert run.ok


@pytest.mark.parametrize("operation", SHAPES)
def test_the_callers_arrays_are_neither_changed_nor_kept(best_device, operation):
    arrays = arrays_for(operation)
    run = call(operation, arrays, device=best_device)
    for array, original in zip(arrays, arrays_for(operation), strict=True):
        np.testing.assert_array_equal(array, original)
        array *= -2
    assert run.ok


@pytest.mark.parametrize("operation", SHAPES)
def test_f32_is_rounded_to_f16_on_request(best_device, operation):
    arrays = [array.astype("f4") / 7 for array in arrays_for(operation)]
    rounded = call(operation, [array.astype("f2") for array in arrays], device=best_device)
    assert_same_bits(
        call(operation, arrays, dtype="f16", device=best_device).output, rounded.output
    )


@pytest.mark.parametrize(
    ("operation", "shapes", "keywords"),
    [
        ("concat", [(3, 9, 2, 17), (3, 2, 2, 17)], {"activation": "leaky_relu", "slope": 0.7}),
        ("conv3x3", [(1, 7, 5, 90), (2, 7, 3, 3)], {"stride": 2, "padding": 3, "local_bytes": 700}),
        ("binarize", [(3, 5, 2, 90), (5,)], {"switch_out": True, "local_bytes": 100}),
    ],
    ids=SHAPES,
)
def test_a_new_shape_needs_no_build(device, operation, shapes, keywords):
    call(operation, device=device)
    arrays = [small_integers(shape).astype("f2") for shape in shapes]
    run = call(operation, arrays, **keywords, device=device)
    assert not any(launch.built for launch in run.launches)
    assert run.ok


def zeros(*shape, dtype="f2"):
    return np.broadcast_to(np.zeros((), dtype), shape)


X, W, HUGE = zeros(1, 2, 4, 5), zeros(1, 2, 3, 3), zeros(1, 1, 2**13, 2**13)
REFUSED = [
    ("concat", None, {"activation": "tanh"}, "activation must be one of none, relu, leaky_relu"),
    ("concat", None, {"activation": None}, "activation must be one of"),
    ("concat", None, {"slope": np.nan}, "slope must be a finite number"),
    ("concat", None, {"slope": 1e39}, "slope is 1e\\+39"),
    ("concat", None, {"dtype": "qs8"}, "dtype must be one of f32, f16, not 'qs8'"),
    ("concat", None, {"variant": "vector"}, "concat has no variant"),
    ("concat", None, {"local_size": 8}, "local_size must be 16"),
    ("concat", None, {"local_size": (1, 16)}, "local_size must be 16"),
    ("concat", None, {"local_size": (16, 2)}, "local_size must be 16"),
    ("concat", [X, zeros(1, 2, 4, 5, dtype="u1")], {}, r"f32 or f16, but xs\[1\] holds uint8"),
    ("concat", [X, zeros(1, 2, 4, 5, dtype="f4")], {}, r"xs\[0\] is f16 but xs\[1\] is f32"),
    ("concat", [X, zeros(2, 2, 4, 5)], {}, r"xs\[1\] is 2×2×4×5; .* only in channels"),
    ("concat", [X, zeros(1, 2, 5, 4)], {}, r"xs\[1\] is 1×2×5×4; .* only in channels"),
    ("concat", [X, X[0]], {}, r"xs\[1\] must have the axes"),
    ("concat", [X, X[:, :0]], {}, r"xs\[1\] is empty"),
    ("concat", [X] * 1025, {}, "xs must be a list of 1 to 1,024"),
    ("concat", [HUGE, HUGE], {}, "The output would hold 134,217,728"),
    *(
        ("conv3x3", None, {"stride": stride}, "conv3x3 takes a stride of 1 or 2")
        for stride in (0, -1, 3, 2**20, (1, 2))
    ),
    ("conv3x3", None, {"stride": 1.5}, "stride must be a whole number"),
    ("conv3x3", None, {"padding": -1}, "padding must be from 0"),
    ("conv3x3", None, {"padding": MAX_EXTENT}, "The output would hold"),
    ("conv3x3", None, {"variant": "fast"}, "variant must be one of vector, scalar"),
    ("conv3x3", None, {"variant": "scalar", "local_bytes": 0}, "local_bytes must be from 16"),
    ("conv3x3", [X, zeros(1, 2, 5, 5)], {}, "w's filters are 5×5, not 3×3"),
    ("conv3x3", [X, zeros(1, 3, 3, 3)], {}, "x has 2 channels but each filter of w has 3"),
    ("conv3x3", [X[:, :, :2], W], {}, "does not fit the 2×5 image"),
    ("conv3x3", [X, W.astype("f4")], {}, "takes f16, but w holds float32"),
    ("conv3x3", [X, W], {"padding": 3000, "stride": 2}, "The input with its padding would hold"),
    ("binarize", None, {"variant": "mixed_up"}, "variant must be one of scalar, vector"),
    ("binarize", None, {"switch_out": "yes"}, "switch_out must be True or False"),
    ("binarize", [X, [1, 2, 3]], {}, r"threshold has shape \(3,\); .* each of the 2 channels"),
    ("binarize", [zeros(1, 4, 1, 1), np.eye(2)], {}, r"threshold has shape \(2, 2\)"),
    ("binarize", [X, None], {}, "threshold must hold real numbers"),
    ("binarize", [X, []], {}, "threshold is empty"),
    ("binarize", [X, 1e5], {}, "threshold is 100000.0, but float16 holds only"),
    *(
        (operation, arrays, keywords, message)
        for operation, other in [("conv3x3", W), ("binarize", 0)]
        for arrays, keywords, message in [
            (None, {"dtype": "f32"}, "dtype must be one of f16, not 'f32'"),
            ([X.astype("f4"), other], {}, f"{operation} takes f16, but x holds float32"),
            ([X.astype("i1"), other], {}, "takes f16, but x holds int8"),
            ([X + np.float64(0.1), other], {}, "takes f16, but x holds float64"),
            ([X[0], other], {}, "x must have the axes"),
            (None, {"local_bytes": 15}, "local_bytes must be from 16 to 32,768"),
            (None, {"local_bytes": 32_769}, "local_bytes must be from 16 to 32,768"),
            (None, {"local_bytes": "all"}, "local_bytes must be a whole number"),
        ]
    ),
]


@pytest.mark.parametrize(("operation", "arrays", "keywords", "message"), REFUSED)
def test_bad_input_is_refused_before_a_device_is_chosen(operation, arrays, keywords, message):
    with pytest.raises(InputError, match=message):
        call(operation, arrays, **keywords, device="no such device")


@pytest.mark.parametrize("xs", [[], X, None], ids=["empty", "one array", "None"])
def test_concat_wants_a_list(xs):
    with pytest.raises(InputError, match="xs must be a list"):
        ops.concat(xs)


@pytest.mark.parametrize("operation", ["conv3x3", "binarize"])
@pytest.mark.parametrize(
    ("size", "message"),
    [(0, "must be from 1"), ((2, 2), "must be one row"), (2**20, "is too large")],
)
def test_a_bad_local_size_is_refused(best_device, operation, size, message):
    with pytest.raises(InputError, match=f"local_size .*{message}"):
        call(operation, local_size=size, device=best_device)


def test_one_channel_must_fit_in_local_memory(best_device):
    assert call("conv3x3", local_bytes=626, device=best_device).ok
    with pytest.raises(InputError, match=r"needs 626 bytes .* smaller local_size or a larger"):
        call("conv3x3", local_bytes=625, device=best_device)


@pytest.mark.parametrize("offset", [-1, 17])
def test_an_alignment_outside_the_pair_is_refused(best_device, offset):
    with pytest.raises(InputError, match="offset must be from 0 to 16"):
        align_once(np.zeros(16, "f2"), offset, best_device, False)


def repeating(pattern, *shape):
    """As large as a buffer may be. A period of 7 shows an index that is off by a power of two."""
    assert (np.prod(shape), len(pattern)) == (MAX_ELEMENTS, 7)
    return np.tile(np.array(pattern, "f2"), MAX_ELEMENTS // 7 + 1)[:MAX_ELEMENTS].reshape(shape)


@pytest.mark.exhaustive
def test_concat_reaches_the_end_of_the_largest_buffer(best_device):
    whole = repeating(range(7), 2, MAX_ELEMENTS // 2, 1, 1)
    run = ops.concat(np.split(whole, [3], axis=1), device=best_device)
    assert run.output.tobytes() == whole.tobytes()


@pytest.mark.exhaustive
def test_binarize_reaches_the_end_of_the_largest_buffer(best_device):
    signs = repeating([1, 1, -1, 1, -1, -1, -1], 2, 2, 2, MAX_ELEMENTS // 8)
    assert ops.binarize(signs, 0, device=best_device).output.tobytes() == signs.tobytes()


@pytest.mark.exhaustive
@pytest.mark.parametrize("variant", ["vector", "scalar"])
def test_conv3x3_reaches_the_end_of_the_largest_buffer(best_device, variant):
    x, w = repeating(range(7), 2, 2, 4, MAX_ELEMENTS // 16), np.zeros((1, 2, 3, 3))
    w[0, 1, 2, 2] = 1
    run = ops.conv3x3(x, w, 2, variant=variant, device=best_device)
    assert run.output.tobytes() == x[:, 1, 2::2, 2::2].tobytes()
