// An ordinary OpenCL program in C#, which knows nothing of yoke:
//
//     mcs Saxpy.cs && yoke exec mono Saxpy.exe

using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

static class Saxpy {
    const string Source = @"
        kernel void saxpy(float a, global const float* x, global float* y) {
            size_t i = get_global_id(0);
            y[i] = a * x[i] + y[i];
        }";

    const string OpenCL = "libOpenCL.so.1";
    const ulong DefaultDevice = 1, CopyHostPointer = 1 << 5;
    const uint DeviceName = 0x102B;

    [DllImport(OpenCL)] static extern int clGetPlatformIDs(uint room, out IntPtr platform, IntPtr count);
    [DllImport(OpenCL)] static extern int clGetDeviceIDs(
        IntPtr platform, ulong type, uint room, out IntPtr device, IntPtr count);
    [DllImport(OpenCL)] static extern int clGetDeviceInfo(
        IntPtr device, uint name, IntPtr room, StringBuilder value, IntPtr size);
    [DllImport(OpenCL)] static extern IntPtr clCreateContext(
        IntPtr properties, uint count, ref IntPtr device, IntPtr callback, IntPtr data, out int code);
    [DllImport(OpenCL)] static extern IntPtr clCreateCommandQueue(
        IntPtr context, IntPtr device, ulong properties, out int code);
    [DllImport(OpenCL)] static extern IntPtr clCreateProgramWithSource(
        IntPtr context, uint count, string[] texts, IntPtr lengths, out int code);
    [DllImport(OpenCL)] static extern int clBuildProgram(
        IntPtr program, uint count, IntPtr devices, string options, IntPtr callback, IntPtr data);
    [DllImport(OpenCL)] static extern IntPtr clCreateKernel(IntPtr program, string name, out int code);
    [DllImport(OpenCL)] static extern IntPtr clCreateBuffer(
        IntPtr context, ulong flags, IntPtr size, float[] values, out int code);
    [DllImport(OpenCL)] static extern int clSetKernelArg(IntPtr kernel, uint index, IntPtr size, ref float value);
    [DllImport(OpenCL)] static extern int clSetKernelArg(IntPtr kernel, uint index, IntPtr size, ref IntPtr value);
    [DllImport(OpenCL)] static extern int clEnqueueNDRangeKernel(
        IntPtr queue, IntPtr kernel, uint dimensions, IntPtr offset, ref IntPtr items, IntPtr group,
        uint waitCount, IntPtr waits, IntPtr done);
    [DllImport(OpenCL)] static extern int clEnqueueReadBuffer(
        IntPtr queue, IntPtr buffer, uint blocks, IntPtr offset, IntPtr size, [Out] float[] values,
        uint waitCount, IntPtr waits, IntPtr done);

    static void Check(int code) {
        if (code != 0) throw new InvalidOperationException($"OpenCL error {code}");
    }

    static IntPtr Checked(IntPtr made, int code) {
        Check(code);
        return made;
    }

    static int Main() {
        IntPtr none = IntPtr.Zero, platform, device;
        int code;
        Check(clGetPlatformIDs(1, out platform, none));
        Check(clGetDeviceIDs(platform, DefaultDevice, 1, out device, none));
        IntPtr context = Checked(clCreateContext(none, 1, ref device, none, none, out code), code);
        IntPtr queue = Checked(clCreateCommandQueue(context, device, 0, out code), code);
        IntPtr program = Checked(clCreateProgramWithSource(context, 1, new[] {Source}, none, out code), code);
        Check(clBuildProgram(program, 0, none, "", none, none));
        IntPtr kernel = Checked(clCreateKernel(program, "saxpy", out code), code);

        float a = 3;
        float[] x = Enumerable.Range(0, 1 << 20).Select(i => (float)i).ToArray();
        float[] y = x.Select(_ => 1f).ToArray();
        IntPtr items = (IntPtr)x.Length, bytes = (IntPtr)(sizeof(float) * x.Length);
        IntPtr xs = Checked(clCreateBuffer(context, CopyHostPointer, bytes, x, out code), code);
        IntPtr ys = Checked(clCreateBuffer(context, CopyHostPointer, bytes, y, out code), code);
        Check(clSetKernelArg(kernel, 0, (IntPtr)sizeof(float), ref a));
        Check(clSetKernelArg(kernel, 1, (IntPtr)IntPtr.Size, ref xs));
        Check(clSetKernelArg(kernel, 2, (IntPtr)IntPtr.Size, ref ys));
        Check(clEnqueueNDRangeKernel(queue, kernel, 1, none, ref items, none, 0, none, none));
        Check(clEnqueueReadBuffer(queue, ys, 1, none, bytes, y, 0, none, none));

        var name = new StringBuilder(256);
        Check(clGetDeviceInfo(device, DeviceName, (IntPtr)name.Capacity, name, none));
        bool matches = y.SequenceEqual(x.Select(value => a * value + 1));
        Console.WriteLine($"{name}: the result {(matches ? "matches" : "differs from")} the host's");
        return matches ? 0 : 1;
    }
}
