"""Sizes past which a request is refused at once. docs/reference.md lists them."""

MAX_ELEMENTS = 1 << 26  # per buffer; keeps byte offsets of 4-byte types inside a kernel's `int`
MAX_EXTENT = 1 << 16  # a window, stride, pad or dilation
MAX_WORK_ITEMS = 1 << 28  # per launch
MAX_EVENTS = 2_000_000  # per recording
MAX_RECORDS = 3 * MAX_EVENTS  # with arrivals at barriers, which are not events
MAX_LOG_BYTES = 1 << 30  # a record grows with the calls and loops around it
MAX_BRACKETS = 256  # of one kind, inside one another; Clang's own limit, which no driver raises
MAX_NESTING = 1000  # of macros, expressions or calls; each term of a long sum is a level
MAX_COPIES = 2000  # of a CUDA kernel's helpers, one for each mix of address spaces
MAX_EXPANSION = 2_000_000  # characters that macros and includes produce, at all their levels

# For kernels that are typed or pasted into a page, or given to `kernelscope trace`.
MAX_SOURCE = 1_000_000  # characters, with headers and defines
MAX_OWN_BYTES = 1 << 25  # in all buffers
MAX_OWN_WORK_ITEMS = 1 << 18
MAX_TIMED_BYTES = 1 << 28  # in all buffers, for a launch that is timed and not recorded
EDIT_DEADLINE = 10.0  # seconds; someone is waiting, and an endless loop is the likeliest delay
