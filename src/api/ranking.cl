// The pull along x on one body, from every body. A body is x, y, z and mass.
kernel void pull(global const float4* bodies, int count, global float* pulls) {
    const size_t i = get_global_id(0);
    const float3 here = bodies[i % count].xyz;
    float sum = 0;
    for (int j = 0; j < count; ++j) {
        const float3 away = bodies[j].xyz - here;
        const float near = rsqrt(dot(away, away) + 0.01f);
        sum += away.x * bodies[j].w * near * near * near;
    }
    pulls[i] = sum;
}
