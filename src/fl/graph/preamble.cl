#define FORMULA(name) static inline float fl_##name(float t, float a, float b)

// PoCL cannot vectorise these kernels across items, so on CPUs an item takes a span of pixels in a
// loop that the compiler can. A call into the driver's library would stop that.
#if FL_SPAN > 1
#define FL_SIDE_BY_SIDE _Pragma("clang loop vectorize(assume_safety)")
#undef fabs
#undef sqrt
#define fabs __builtin_fabsf
#define sqrt __builtin_sqrtf
#else
#define FL_SIDE_BY_SIDE
#endif
