// Simulations, on arrays of vectors, of structs and of planes.

typedef struct {
    float position[3];
    float velocity[3];
    float age;
} Particle;

typedef struct {
    int count;
    float dt;
} Step;

static float3 pull(float4 on, float4 by) {
    const float3 d = by.xyz - on.xyz;
    const float inverse = rsqrt(dot(d, d) + 0.01f);
    return d * (by.w * inverse * inverse * inverse);
}

kernel void nbody(global const float4* now, global float4* next, global float4* velocity, int n) {
    const int i = get_global_id(0);
    float3 force = 0;
    for (int j = 0; j < n; j++) force += pull(now[i], now[j]);
    velocity[i].xyz += 0.01f * force;
    next[i] = now[i] + (float4)(0.01f * velocity[i].xyz, 0);
}

kernel void nbody_tiled(global float4* bodies, global float3* forces, local float4* tile) {
    const size_t lid = get_local_id(0), size = get_local_size(0);
    const float4 me = bodies[get_global_id(0)];
    float3 force = 0;
    for (size_t t = 0; t < get_num_groups(0); t++) {
        tile[lid] = bodies[t * size + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t j = 0; j < size; j++) force += pull(me, tile[j]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    ((global float4*)forces)[get_global_id(0)] = (float4)(force, 0);
}

kernel void advance_fields(global Particle* particles, Step step) {
    if (get_global_id(0) >= step.count) return;
    global Particle* p = &particles[get_global_id(0)];
    for (int d = 0; d < 3; d++) p->position[d] += step.dt * p->velocity[d];
    p->age += step.dt;
}

kernel void copy_structs(global const Particle* in, global Particle* out) {
    Particle p = in[get_global_id(0)];
    if (p.age > 1) p.velocity[1] = -p.velocity[1];
    out[get_global_id(0)] = p;
}

kernel void advance_planes(global float* state, int n, float dt) {
    const int i = get_global_id(0);
    if (i >= n) return;
    for (int d = 0; d < 3; d++) state[d * n + i] += dt * state[(3 + d) * n + i];
}

kernel void nearest_centre(global const float2* points, constant float2* centres, int count,
                           global int* labels, global int* members) {
    const int i = get_global_id(0);
    int best = 0;
    for (int c = 1; c < count; c++) {
        if (distance(points[i], centres[c]) < distance(points[i], centres[best])) best = c;
    }
    labels[i] = best;
    atomic_inc(members + best);
}

static uint next_random(global uint* state) {
    *state = *state * 1664525u + 1013904223u;
    return *state >> 16;
}

kernel void random_walk(global uint* states, global int* paths, int steps) {
    const size_t i = get_global_id(0);
    global int* path = paths + i * steps;
    int at = 0;
    for (int s = 0; s < steps; s++) *path++ = at += next_random(states + i) & 1 ? 1 : -1;
}

kernel void polar(global const float* angles, global float* sines, global float* cosines) {
    const size_t i = get_global_id(0);
    sines[i] = sincos(angles[i], cosines + i);
}
