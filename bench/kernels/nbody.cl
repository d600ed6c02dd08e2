// A body is (x, y, z, mass). Its field is the acceleration in xyz, and the potential's depth in w.
kernel void nbody(global const float4* bodies, global float4* fields, int count, float softening) {
    const size_t i = get_global_id(0);
    const float4 self = bodies[i];
    float4 field = 0.0f;
    for (int j = 0; j < count; ++j) {
        const float4 other = bodies[j];
        const float3 d = other.xyz - self.xyz;
        const float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
        const float depth = other.w * inverse;
        field += (float4)(d * (depth * inverse * inverse), depth);
    }
    fields[i] = field;
}
