import numpy as np

from tools.exercises.samples import Trials, blank, distinct, sizes


def trials(rng: np.random.Generator) -> Trials:
    for planes, height, width, step, pad in (
        (1, 3, 3, 1, 1),
        (1, 4, 6, 1, 0),
        (2, 1, 5, 1, 1),
        (2, *sizes(rng, (5, 7), (4, 8)), 2, 2),
    ):
        x = distinct(rng, planes, height, width)
        src = np.pad(x, ((0, 0), (0, 0), (pad, pad)), constant_values=np.nan)
        padded = np.pad(x, ((0, 0), (pad, pad), (pad, pad)))
        windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
        windows = windows[:, ::step, ::step]
        out_h, out_w = windows.shape[1:3]
        matrix = windows.transpose(1, 2, 0, 3, 4).reshape(out_h * out_w, -1)
        shape = {
            "offset": pad, "pitch": src.shape[2], "plane_pitch": src[0].size,
            "width": width, "height": height, "channels": planes, "planes": planes,
            "out_width": out_w, "out_height": out_h, "columns": 9 * planes,
            "window_width": 3, "window_height": 3, "stride_x": step, "stride_y": step,
            "pad_left": pad, "pad_top": pad, "dilation_x": 1, "dilation_y": 1, "has_bias": 0,
        }  # fmt: skip
        yield {
            "name": f"a {planes}×{height}×{width} image, stride {step}, padding {pad}",
            "global_size": (out_w + -out_w % 4, out_h, planes),
            "local_size": (4, 1, 1),
            "defines": {"Element": "float", "Mask": "int"},
            "args": {"src": src, "dst": blank(*matrix.shape), "shape": shape, "pad": 0, "one": 1},
            "expect": {"dst": matrix},
        }
