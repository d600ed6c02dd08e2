// The host declares Particle, from its own struct.

kernel void attract(global Particle* particles, global const Particle* before, int count, float dt) {
    global Particle* own = particles + get_global_id(0);
    float3 pull = 0;
    for (int other = 0; other < count; ++other) {
        const float3 apart = before[other].position - own->position;
        const float inverse = rsqrt(dot(apart, apart) + 0.01f);
        pull += apart * (before[other].mass * inverse * inverse * inverse);
    }
    own->velocity += pull * dt;
}
