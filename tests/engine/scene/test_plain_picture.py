"""The picture of any recording."""

from dataclasses import replace

import numpy as np

import kernelscope
from kernelscope_engine.player.standalone import trace_page
from kernelscope_engine.scene.model import NO_CELL, Role, panel_of
from kernelscope_engine.scene.plain.excerpt import MOST_VALUES, parts_of
from kernelscope_engine.scene.plain.scene import plain_scene
from kernelscope_engine.scene.playback import state_after
from kernelscope_engine.tracing.cost.profiles import Profile
from tools.workbench.examples import EXAMPLES


def transposed(device, rows, columns, claimed_rows=None):
    x = np.random.default_rng().permutation(rows * columns).reshape(rows, columns)
    args = {"in": x, "out": np.zeros(x.T.shape), "rows": claimed_rows or rows, "columns": columns}
    sizes = [n + -n % 4 for n in (columns, args["rows"])]
    source = EXAMPLES["transpose"].source
    return kernelscope.record(source, "transpose", sizes, (4, 4), args=args, device=device)


def panel(scene, title):
    return next(each for each in scene.panels if each.title == title)


def test_every_track_rebuilds_the_output_and_hover_follows_the_copies(best_device):
    trace = transposed(best_device, 5, 7)
    scene, note = plain_scene(trace, Profile(8))
    source, target = panel(scene, "in"), panel(scene, "out")
    assert note == ""
    for track in scene.tracks:
        values, _ = state_after(scene, track, len(track.steps)).of(target)
        assert np.array_equal(values[0], trace.before["in"].T)
    links = [(source.cell(0, y, x), target.cell(0, x, y)) for y in range(5) for x in range(7)]
    assert sorted(map(tuple, scene.links.tolist())) == links


def test_each_group_starts_with_empty_local_memory(best_device):
    scene, _ = plain_scene(transposed(best_device, 5, 7))
    _, roles = state_after(scene, scene.tracks[-1], 4).of(panel(scene, "tile"))
    assert np.argwhere(roles[0] == Role.DATA).tolist() == [[0, 0], [0, 1], [0, 2]]


def test_a_computed_value_travels_from_nowhere(best_device):
    args = {"a": [0, 1, 2], "b": [5, 0, 7], "out": [0, 0, 0], "n": 3}
    source = EXAMPLES["own"].source.replace("WATCH(sum);", "")
    scene, _ = plain_scene(kernelscope.record(source, "add", 3, args=args, device=best_device))
    stores = [w for a in scene.actions for w in a.writes if panel(scene, "out").holds(w.cell)]
    assert [(w.value, w.source) for w in stores] == [(5, NO_CELL), (1, NO_CELL), (9, NO_CELL)]


def test_a_long_recording_is_cut_but_keeps_the_step_of_each_finding(best_device):
    trace = transposed(best_device, 70, 90, claimed_rows=71)
    scene, note = plain_scene(trace)
    assert note.endswith("of 414 work-groups animated")
    assert len(scene.actions) <= MOST_VALUES + 10
    *findings, warning = scene.findings
    assert [each.text for each in findings] == [each.message for each in trace.findings]
    assert (warning.label, warning.is_note) == ("Part of the run", True)
    stray = next(each for each in scene.findings if "reads in[" in each.text)
    assert scene.tracks[0].steps[stray.actions[0]].caption.endswith("in[6300], outside the buffer.")
    assert scene.opening == scene.findings[0].actions[0] + 1
    outside = panel_of(scene.panels, scene.actions[stray.actions[0]].marks[0].cell)
    assert (outside.title, outside.row_labels[0]) == ("Outside in", "6300")


def one_group(device, body, items=6):
    source = f"kernel void k(global int *out) {{ int i = get_local_id(0); {body} }}"
    args = {"out": np.random.default_rng().integers(99, size=items)}
    return kernelscope.record(source, "k", items, items, args=args, device=device)


def ticked(scene, track, steps):
    _, roles = state_after(scene, track, steps).of(panel(scene, "Work-items"))
    return np.flatnonzero(roles == Role.DONE).tolist()


def test_a_work_item_at_its_last_barrier_finishes_once_all_have_arrived(best_device):
    body = "out[i] = i; barrier(CLK_GLOBAL_MEM_FENCE); if (i == 2) out[0] = out[5];"
    scene, _ = plain_scene(one_group(best_device, body), Profile(4))
    access = scene.tracks[0]
    waits = [n + 1 for n, step in enumerate(access.steps) if "barrier" in step.caption]
    assert [ticked(scene, access, n) for n in waits] == [[]] * 5 + [[0, 1, 3, 4, 5]]
    for track in scene.tracks:
        assert ticked(scene, track, len(track.steps)) == list(range(6))


def test_a_work_item_left_waiting_at_a_barrier_never_finishes(best_device):
    trace = one_group(best_device, "out[i] = i; barrier(CLK_GLOBAL_MEM_FENCE);")
    # Dropped from the log, because a barrier that really diverges may hang a device.
    scene, _ = plain_scene(replace(trace, barriers=trace.barriers[trace.barriers["item"] < 4]))
    assert ticked(scene, scene.tracks[0], len(scene.actions)) == [4, 5]


def test_a_work_item_whose_end_is_not_animated_never_finishes(best_device):
    body = f"for (int n = 0; n < {MOST_VALUES * 2 // 5}; n++) out[i] = n;"
    scene, note = plain_scene(one_group(best_device, body, items=3))
    assert note.endswith("steps animated")
    assert ticked(scene, scene.tracks[0], len(scene.actions)) == [0, 1]


def test_each_part_starts_where_the_last_ended_and_says_that_it_is_one(best_device):
    source = f"""kernel void k(global int *out) {{
      local int tile[2];
      int i = get_local_id(0);
      tile[i] = 7 + get_global_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      int sum = 0;
      for (int n = 0; n < {MOST_VALUES * 2 // 3}; n++) sum += tile[1 - i];
      out[get_global_id(0)] = sum;
    }}"""
    trace = kernelscope.record(source, "k", 4, 2, args={"out": [0] * 4}, device=best_device)
    assert len(parts_of(trace).labels) == 4
    steps = 0
    for part, tile in enumerate([[7, 8], [7, 8], [9, 10], [9, 10]]):
        scene, _ = plain_scene(trace, part=part)
        end, steps = (
            state_after(scene, scene.tracks[0], len(scene.actions)),
            steps + len(scene.actions),
        )
        out = np.nan_to_num(end.of(panel(scene, "out"))[0].ravel())
        assert out.tolist() == [*trace.buffers["out"][: part + 1], *[0] * (3 - part)]
        assert end.of(panel(scene, "tile"))[0].ravel().tolist() == tile
        assert ("Later parts store to out" in scene.findings[0].text) == (part < 3)
    assert steps == len(trace.events) + len(trace.barriers)
    assert "steps animated" in trace_page(trace)
