// Both the host, as C++, and the devices compile this, so the two give the same bytes.

static inline uint fl_wrap(float r) { return (int)(fabs(r) < 0x1p31f ? r : 0.0f) & 255; }
static inline uint fl_sat(float r) { return (uint)(int)(r > 0.0f ? (r < 255.0f ? r : 255.0f) : 0.0f); }
static inline float fl_mix(float a, float b, float w) { return a * (1.0f - w) + b * w; }
static inline float fl_min(float a, float b) { return b < a ? b : a; }
static inline float fl_max(float a, float b) { return a < b ? b : a; }

// p / 255, to the bit, with no division.
static inline float fl_unit(uint p) { return (float)(int)p * 0x1.0101p-8f + (float)(int)p * 0x1.0101p-32f; }

// A product that has stopped changing never will, and that comes within some 30,000 steps.
static inline float fl_up(float t, float n) {
    float product = t;
    for (float k = 1.0f; k <= n && product * t != product; k += 1.0f) product *= t;
    return product;
}
static inline float fl_down(float t, float n) { return 1.0f - fl_up(1.0f - t, n); }

// The function family, of t, a and b.
FORMULA(Flip) { return 1.0f - t; }
FORMULA(SelfAdd) { return t + t; }
FORMULA(SelfMul) { return t * t; }
FORMULA(Arch2) { return (1.0f - t) * t; }
FORMULA(SmoothStartArch3) { return (1.0f - t) * t * t; }
FORMULA(SmoothStopArch3) { return (1.0f - t) * t * (1.0f - t); }
FORMULA(SmoothStepArch4) { return (1.0f - t) * t * t * (1.0f - t); }
FORMULA(Set) { return a; }
FORMULA(Add) { return t + a; }
FORMULA(Sub) { return t - a; }
FORMULA(Mul) { return t * a; }
FORMULA(Div) { return t / a; }
FORMULA(Mod) { return fmod(t, a); }
FORMULA(Min) { return fl_min(t, a); }
FORMULA(Max) { return fl_max(t, a); }
FORMULA(SmoothStartf) { return fl_mix(fl_up(t, a), fl_up(t, trunc(a) + 1.0f), a - trunc(a)); }
FORMULA(SmoothStopf) { return fl_mix(fl_down(t, a), fl_down(t, trunc(a) + 1.0f), a - trunc(a)); }
FORMULA(BellCurve) { return fl_up(t, a) * fl_down(t, a); }
FORMULA(Mix) { return fl_mix(t, a, b); }
FORMULA(SmoothStep) { return fl_mix(fl_up(t, a), fl_down(t, b), t); }
FORMULA(Clamp) { return fl_min(fl_max(t, a), b); }
FORMULA(ClampRescale) { return t < a ? 0.0f : t > b ? 1.0f : t - a / (b - a); }
FORMULA(NormalizedBezier) {
    const float s = 1.0f - b;
    return 3.0f * t * (s * s) * b + 3.0f * a * s * (b * b) * (b * b * b);
}
