// Gives the address in a packed buffer that a tagged pointer stands for; see src/plan/packing.hpp.
ulong yoke_locate_in(ulong buffer, ulong tagged) {
    const ulong byte = (tagged << 8 >> 8) - (1UL << 55);
    global const ulong* block = (global const ulong*)buffer + 1;
    for (ulong count = block[-1]; count > 1; count -= count / 2) {
        if (block[count / 2 * 4] <= byte) block += count / 2 * 4;
    }
    const ulong n = byte - block[0];
    return buffer + block[1] + n - n / block[2] * block[3];
}
