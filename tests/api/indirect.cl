kernel void place(global const uint* places, global const uint* values, global uint* y) {
    y[places[get_global_id(0)]] = values[get_global_id(0)];
}

kernel void from_neighbours(global uint* pairs, int n) {
    const int i = get_global_id(0);
    pairs[2 * i] += pairs[2 * max(i - 1, 0) + 1] + pairs[2 * min(i + 1, n - 1) + 1];
}

kernel void sparse_product(global const uint* starts, global const uint* columns,
                           global const uint* x, global uint* y) {
    const uint row = get_global_id(0);
    uint sum = 0;
    for (uint k = starts[row]; k < starts[row + 1]; k++) sum += x[columns[k]];
    y[row] = sum;
}

kernel void mirror(global uint* places, uint last) {
    places[get_global_id(0)] = last - places[get_global_id(0)];
}
