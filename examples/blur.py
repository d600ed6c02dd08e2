"""An ordinary PyOpenCL program, which knows nothing of yoke: `yoke exec python3 blur.py`."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

SOURCE = """
kernel void blur(global const int* in, global int* out, int n) {
    int i = get_global_id(0);
    out[i] = (in[max(i - 1, 0)] + 2 * in[i] + in[min(i + 1, n - 1)]) / 4;
}
"""


def main() -> int:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    signal = np.random.default_rng(1).integers(0, 1000, 1 << 20, dtype=np.int32)

    doubled = 2 * cl_array.to_device(queue, signal)
    blurred = cl_array.empty_like(doubled)
    blur = cl.Kernel(cl.Program(context, SOURCE).build(), "blur")
    blur(queue, signal.shape, None, doubled.data, blurred.data, np.int32(signal.size))
    total = int(cl_array.sum(blurred, dtype=np.int64).get())

    expected = np.convolve(np.pad(2 * signal, 1, mode="edge"), [1, 2, 1], "valid") // 4
    matches = np.array_equal(blurred.get(), expected) and total == expected.sum()
    print(f"{queue.device.name}: the sum is {total}, which {'matches' if matches else 'differs from'} NumPy's")
    return 0 if matches else 1


if __name__ == "__main__":
    raise SystemExit(main())
