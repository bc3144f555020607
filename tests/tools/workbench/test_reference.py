"""A user's own NumPy as the judge of their kernel, and the search among awkward sizes."""

from dataclasses import replace

import numpy as np
import pytest

import kernelscope
from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.scene.plain.scene import plain_scene
from kernelscope_engine.tracing.parse.signature import Parameter
from kernelscope_engine.tracing.reference.judging import Reference, judge
from kernelscope_engine.tracing.reference.tolerance import read_tolerance
from tools.workbench.arguments import Filling
from tools.workbench.awkward import try_awkward_sizes
from tools.workbench.running import plan_of, run_plan
from tools.workbench.setup import Setup

# `flaw` chooses a mistake, so that one build serves all.
PRODUCT = """\
__kernel void product(__global const float *A, __global const float *B, __global float *C,
                      int M, int N, int K, int flaw) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (y >= M || (x >= N && flaw != 3) || (flaw == 2 && x == 1 && y == 5)) return;
  float sum = 0;
  for (int k = K - 1; k >= (flaw == 1 && y > 4); k--)
    sum += A[y * K + k] * B[k * N + x];
  C[y * N + x] = flaw == 4 && K % 4 == 1 && K > 4 ? 0 : sum;
}
"""


def product(flaw=0, **changes):
    buffers = {"A": Filling("MxK", "random"), "B": Filling("KxN", "random")}
    scalars = {"M": "M", "N": "N", "K": "12", "flaw": str(flaw)}
    setup = Setup(
        {"product.cl": PRODUCT}, global_size="ceil(N/4) x ceil(M/4)", local_size="4x4",
        is_grid=True, arguments={**buffers, "C": Filling("MxN", "output"), **scalars},
        sizes="M=8, N=4", reference="C = A @ B",
    )  # fmt: skip
    return replace(setup, **changes)


def test_a_right_product_passes_and_a_wrong_cell_leads_to_its_store(device):
    right = run_plan(plan_of(product(), device))
    assert (right.findings, [each.ok for each in right.comparisons]) == ([], [True])
    for groups in (None, [0]):
        trace = run_plan(plan_of(product(1), device), groups)
        (wrong,), (finding,) = trace.comparisons, trace.findings
        assert (wrong.first_wrong, wrong.wrong.sum()) == ((5, 0), 12)
        assert wrong.store == (20, 1, 22, "product.cl", 8)
        assert "line 8: work-item (0,5) writes C[5, 0], which ends as" in finding.message
        dropped = np.outer(trace.before["A"][5:, 0], trace.before["B"][0])
        assert np.allclose(wrong.difference[5:], -dropped, atol=1e-3)
    scene, _ = plain_scene(run_plan(plan_of(product(1), device)))
    assert scene.actions[scene.findings[0].actions[0]].line == 8


def test_a_cell_that_nothing_wrote_is_said_to_be_so(best_device):
    trace = run_plan(plan_of(product(2), best_device), [0])
    assert trace.comparisons[0].store is None
    assert "nothing writes C[5, 1], so it is still NaN" in trace.findings[0].message


def test_record_takes_text_or_arrays(best_device):
    a, b = np.random.default_rng(0).normal(size=(2, 4, 4)).astype("f4")
    args = {"A": a, "B": b, "C": np.zeros((4, 4)), "M": 4, "N": 4, "K": 4, "flaw": 0}

    def kinds(**more):
        trace = kernelscope.record(PRODUCT, "product", (4, 4), args=args, **more)
        return [finding.kind for finding in trace.findings]

    assert kinds(reference="C = A @ B") == kinds(reference={"C": a @ b}) == []
    assert kinds(reference={"C": b @ a}) == kinds(reference="C = A @ B + 1e-3") == ["wrong_value"]
    assert kinds(reference="C = A @ B + 1e-3", tolerance=(0, 2e-3)) == []
    with pytest.raises(InputError, match="reference must be"):
        kinds(tolerance=1)


def test_an_endless_reference_costs_one_run(best_device, monkeypatch):
    plan = plan_of(product(reference="while True: pass"), best_device)
    run_plan(plan.of(product()))
    monkeypatch.setenv("KERNELSCOPE_DEADLINE", "3")
    with pytest.raises(DeviceError, match="while the reference ran"):
        run_plan(plan)
    monkeypatch.undo()
    assert run_plan(plan.of(product())).findings == []


def judged(text, got, steps=4, tolerance=None, start=None, **inputs):
    """Each output's verdict, with no device: `got` is what a kernel left in `out`."""
    before = {**inputs, "out": np.zeros_like(got) if start is None else start}
    parameters = [Parameter(n, "global", a.dtype, is_read_only=n == "x") for n, a in before.items()]
    reference = Reference(text, read_tolerance(tolerance), {"n": 3})
    return [c.ok for c in judge(reference, parameters, {}, before, {**before, "out": got}, steps)]


FILLS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "positive": lambda random, shape: random.uniform(0.5, 1, shape),
    "tiny": lambda random, shape: 1e-9 * random.normal(size=shape),
    "tenths": lambda random, shape: random.integers(-99, 100, shape) / 10,
    "ones": lambda random, shape: np.ones(shape),
}


@pytest.mark.parametrize("fill", FILLS)
@pytest.mark.parametrize("shape", [(1, 1, 10_000), (37, 29, 300), (64, 48, 3), (1, 1, 1)])
def test_the_default_passes_any_order_and_fails_a_dropped_term(fill, shape):
    m, n, k = shape
    for seed in range(5):
        random = np.random.default_rng(seed)
        a, b = (FILLS[fill](random, each).astype("f4") for each in ((m, k), (k, n)))
        terms = a[:, None, :] * b.T
        got = terms[..., ::-1].cumsum(axis=-1)[..., -1].copy()
        assert judged("out = a @ b", got, 2 * k, a=a, b=b) == [True]
        assert m == 1 or judged({"out": a @ b}, got, 2 * k, a=a, b=b) == [True]
        got[-1, -1] -= terms[-1, -1, np.argsort(abs(terms[-1, -1]))[k * 2 // 3]]
        assert judged("out = a @ b", got, 2 * k, a=a, b=b) == [False]


def test_the_default_follows_each_element_and_its_type():
    x = np.arange(1, 4097, dtype="f4")
    assert judged("out = x ** 3", np.where(x > 1, x * x * x, 2), x=x) == [False]
    assert judged("out = np.floor(x)", x - 1, x=x) == [False]
    assert judged("out = x", np.where(x == 7, np.nan, x), tolerance="1e9", x=x) == [False]
    assert judged("out = np.sqrt(x - 9)", np.sqrt(np.where(x < 9, np.nan, x - 9)), x=x) == [True]
    assert judged("out = x / 3", (x / 3).astype("f2"), x=x) == [True]
    assert judged("out = x / 3", (x / 3).astype("f2").astype("f4"), x=x) == [False]
    assert judged("out = x / 3", x.astype("f8") / 3 * (1 + 1e-9), x=x.astype("f8")) == [False]
    slopes = "out = 0.1 * np.roll(x, 1) - 0.2 * x + 0.1 * np.roll(x, -1)"
    assert judged(slopes, 0.1 * (np.roll(x, 1) + np.roll(x, -1) - 2 * x), x=x) == [True]
    large = np.array([2**62, 5])
    assert judged("out = x + 1", large + np.array([0, 1]), x=large) == [False]
    assert judged("out = x + 255.", np.uint8([0]), x=np.uint8([1])) == [False]


@pytest.mark.parametrize(
    "text",
    [
        "out = in + 1",
        "  t = in.reshape(n, 1)\r\n  out = t + 1",
        "out[:] = [v + 1 for v in in if v not in (9, n * 9)]",
        "np.add(in_, 1, out=out)",
        "x = x - 5\nin = in.reshape(1, n)\nout += np.einsum('ij,in->n', [[1]], in) + 1",
    ],
)
def test_a_reference_as_people_write_it(text):
    inputs = {"in": np.arange(3), "x": np.arange(3)}
    assert judged(text, np.arange(1, 4), **inputs) == [True]
    assert judged(text, np.arange(3), **inputs) == [False]


def test_an_input_that_is_only_converted_is_no_result():
    with pytest.raises(InputError, match="assigns only a, which the kernel leaves alone"):
        judged("a = a.astype(float)\nOut = a", np.arange(3), a=np.arange(3))


def test_buffers_in_place_and_of_structs():
    assert judged("out *= 2", np.array([2, 4]), start=np.array([1, 2])) == [True]
    assert judged("out[:] = 0", np.array([0, 1])) == [False]
    points = np.array([(1.0, 2)], [("x", "f4"), ("id", "i4")])
    assert judged("out['x'] = 1\nout['id'] = 3", points) == [True, False]


@pytest.mark.parametrize(("text", "message"), [
    ("result = x", "assigns no buffer that the kernel can write; assign out"),
    ("x = x + 1", "assigns no buffer"), ("out == x", "assigns no buffer"),
    ("t = 1\nout = x[:2]", "reference line 2: out is given 2 elements, but the buffer has 3"),
    ("out = 0", "is given 1 element"), ("out = None", "is given NoneType"),
    ("\ndef f():\n  return y\nout = f()", "line 3: name 'y' is not defined; it can use np, n, x"),
    ("t = 1\nout = (x", "line 2: this is not Python"), ("raise SystemExit", "line 1: SystemExit"),
    ("out += x", "leaves out all NaN"),
])  # fmt: skip
def test_a_reference_that_says_nothing_is_an_error(text, message):
    junk = np.full(3, np.nan)
    with pytest.raises(InputError, match=message):
        judged(text, junk, start=junk, x=np.ones(3))


def test_tolerances_as_people_write_them():
    texts = "1e-3", " rtol = 1e-3, atol=2 ", (0.5, 0), "exact", "atol=1", " "
    assert [*map(read_tolerance, texts)] == [
        (1e-3, 1e-3),
        (1e-3, 2),
        (0.5, 0),
        (0, 0),
        (0, 1),
        None,
    ]
    for text in ("-1", "nan", "0,001", "tol=1", "1 2 3", True):
        with pytest.raises(InputError, match="The tolerance is"):
            read_tolerance(text)


def test_awkward_sizes_find_the_smallest_that_fails(best_device):
    stray = try_awkward_sizes(product(3), best_device).failure
    assert (stray.sizes, stray.trace.findings[0].kind) == (dict.fromkeys("MNK", 1), "out_of_bounds")
    search = try_awkward_sizes(product(4), best_device, seconds=600)
    assert search.failure.sizes == {"M": 1, "N": 1, "K": 5}
    assert len(search.passed) > 5
    assert run_plan(plan_of(search.failure.setup, best_device)).findings[0].kind == "wrong_value"
    hurried = try_awkward_sizes(product(), best_device, seconds=0)
    assert hurried.headline == "Right at 1 awkward size"
    assert "Time ran out" in hurried.details[0]


def test_a_dict_that_names_an_input_is_refused():
    with pytest.raises(InputError, match="names x, not a buffer that the kernel can write"):
        judged({"x": np.ones(3)}, np.ones(3), x=np.ones(3))
