"""The tuned convolution for a CPU, which multiplies straight from the padded input."""

from math import prod

import numpy as np

from kernelscope_engine.base.checks import Array, within_size_limit
from kernelscope_engine.device.launch import Argument, Buffer, Launch, Size, blocks

from .layout import Layout
from .matrices.chain import Chain
from .sources import load_program
from .tuning import CpuTile
from .unfold.spec import Im2colSpec


def add_direct_convolution(chain: Chain, spec: Im2colSpec, layout: Layout, weights: Array) -> None:
    """From the chain's buffer `x` to its `images`. `weights` has a column for each filter."""
    element, tile = spec.element, CpuTile.on(chain.device)
    depth, filters = len(weights) - spec.bias, weights.shape[1]
    (out_h, out_w), (top, _, left, _) = spec.out, spec.padding
    rows, pitch = (
        n + (r - 1) // step for n, r, step in zip(spec.out, spec.reach, spec.stride, strict=True)
    )
    phases, tiles = prod(spec.stride), blocks((out_h - 1) * pitch + out_w, tile.columns)
    size = layout.planes * phases * rows * pitch + tile.columns  # the last tile overhangs
    is_its_own_phase = phases == 1 and not any(spec.padding) and layout.pitch == pitch
    within_size_limit("The padded input", size)

    channel, ky, kx = np.unravel_index(np.arange(depth), (spec.channels, *spec.window))
    (y, phase_y), (x, phase_x) = map(
        np.divmod, (ky * spec.dilation[0], kx * spec.dilation[1]), spec.stride
    )
    plane = channel * phases + phase_y * spec.stride[1] + phase_x
    by_filter = element.poisoned((filters + -filters % tile.tall, depth))
    by_filter[:filters] = weights[:depth].T
    bias = np.zeros(len(by_filter), element.dtype)
    bias[:filters] = weights[depth] if spec.bias else 0
    chain.buffers |= {
        "offsets": ((plane * rows + y) * pitch + x).astype(np.int32),
        "w": by_filter,
        "bias": bias,
    }

    layer = [*layout.strides, *spec.image[::-1], spec.channels]
    layer += [*spec.stride[::-1], left, top, pitch, rows, out_w, out_h, filters, depth]

    def launch(kernel: str, items: Size, defines: dict[str, str], **buffers: str) -> None:
        args: dict[str, Argument] = {name: Buffer(buffer) for name, buffer in buffers.items()}
        args["layer"] = np.array(layer, np.int32)
        program = load_program("convolution", kernel, defines)
        chain.launches.append(Launch(program, kernel, items, (1,) * len(items), args))

    if is_its_own_phase:
        chain.buffers["x"] = np.append(chain.buffers["x"], element.poisoned(tile.columns))
        chain.buffers["offsets"] += layout.first
    else:
        chain.buffers["phases"] = element.poisoned(size)
        launch("split_phases", (phases, layout.planes), {}, src="x", dst="phases")
    launch(
        "conv_tuned_cpu",
        (tiles, len(by_filter) // tile.tall, spec.batch),
        tile.defines,
        phases="x" if is_its_own_phase else "phases",
        offsets="offsets",
        weights="w",
        bias="bias",
        dst="images",
    )
