// As much of Metal's library as naga's translation of a step kernel uses, in CUDA. The result is only
// compiled, to count its instructions. It is never run.

#define INLINE __device__ __forceinline__

namespace metal {

using uint = unsigned;
using atomic_uint = unsigned;

struct uint2 {
    uint x, y;
    uint2() = default;
    INLINE uint2(uint x, uint y) : x(x), y(y) {}
    INLINE explicit uint2(uint all) : x(all), y(all) {}
};
INLINE uint2 operator|(uint2 a, uint2 b) { return {a.x | b.x, a.y | b.y}; }
INLINE uint2 operator<<(uint2 a, uint2 b) { return {a.x << b.x, a.y << b.y}; }
INLINE uint2 operator>>(uint2 a, uint2 b) { return {a.x >> b.x, a.y >> b.y}; }

struct uint3 {
    uint x, y, z;
};

template <class T> struct alignas(4 * sizeof(T)) vec4 {
    T x, y, z, w;
    vec4() = default;
    INLINE vec4(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}
    INLINE vec4(T x, uint3 rest) : vec4(x, rest.x, rest.y, rest.z) {}
    INLINE vec4(uint3 first, T w) : vec4(first.x, first.y, first.z, w) {}
    INLINE vec4(T x, uint2 middle, T w) : vec4(x, middle.x, middle.y, w) {}
    INLINE explicit vec4(T all) : vec4(all, all, all, all) {}
    template <class U> INLINE explicit vec4(vec4<U> v) : vec4(T(v.x), T(v.y), T(v.z), T(v.w)) {}
    INLINE T operator[](int i) const { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
    // Swizzles, such as `.wxyz`, are rewritten as these.
    INLINE uint2 pick(int a, int b) const { return {(*this)[a], (*this)[b]}; }
    INLINE uint3 pick(int a, int b, int c) const { return {(*this)[a], (*this)[b], (*this)[c]}; }
    INLINE vec4 pick(int a, int b, int c, int d) const { return {(*this)[a], (*this)[b], (*this)[c], (*this)[d]}; }
};
using uint4 = vec4<uint>;
using int4 = vec4<int>;
using bool4 = vec4<bool>;

#define OPERATOR(op, Result) \
    template <class T, class U> INLINE vec4<Result> operator op(vec4<T> a, vec4<U> b) { \
        return {Result(a.x op b.x), Result(a.y op b.y), Result(a.z op b.z), Result(a.w op b.w)}; \
    }
OPERATOR(&, T) OPERATOR(|, T) OPERATOR(^, T) OPERATOR(+, T) OPERATOR(-, T) OPERATOR(<<, T) OPERATOR(>>, T)
OPERATOR(==, bool) OPERATOR(<, bool) OPERATOR(>=, bool)
INLINE bool4 operator>=(int4 a, int b) { return a >= int4(b); }
INLINE uint4 operator~(uint4 a) { return {~a.x, ~a.y, ~a.z, ~a.w}; }
INLINE uint4 operator-(uint4 a) { return uint4(0u) - a; }

template <class T> INLINE vec4<T> select(vec4<T> no, vec4<T> yes, bool4 is) {
    return {is.x ? yes.x : no.x, is.y ? yes.y : no.y, is.z ? yes.z : no.z, is.w ? yes.w : no.w};
}
template <class T> INLINE T min(T a, T b) { return a < b ? a : b; }
template <class T> INLINE T max(T a, T b) { return a < b ? b : a; }
template <class T> INLINE vec4<T> min(vec4<T> a, vec4<T> b) { return select(b, a, a < b); }
template <class T> INLINE vec4<T> max(vec4<T> a, vec4<T> b) { return select(a, b, a < b); }
template <class T> INLINE T clamp(T value, T low, T high) { return min(max(value, low), high); }
INLINE uint popcount(uint a) { return __popc(a); }
INLINE uint4 popcount(uint4 a) { return {popcount(a.x), popcount(a.y), popcount(a.z), popcount(a.w)}; }

#define SHUFFLE(name, intrinsic) \
    INLINE uint name(uint a, uint by) { return intrinsic(~0u, a, by); } \
    INLINE uint4 name(uint4 a, uint by) { return {name(a.x, by), name(a.y, by), name(a.z, by), name(a.w, by)}; }
SHUFFLE(simd_shuffle_up, __shfl_up_sync)
SHUFFLE(simd_shuffle_down, __shfl_down_sync)

enum class mem_flags { mem_threadgroup };
INLINE void threadgroup_barrier(mem_flags) { __syncthreads(); }

enum memory_order { memory_order_relaxed };
INLINE uint atomic_fetch_add_explicit(uint *at, uint value, memory_order) { return atomicAdd(at, value); }
INLINE uint atomic_load_explicit(uint *at, memory_order) { return *at; }
INLINE void atomic_store_explicit(uint *at, uint value, memory_order) { *at = value; }

enum class access { sample, write };
template <class, access> struct texture2d {
    unsigned long long handle;
    INLINE uint4 read(uint2 at, int) const {
        uint4 texel;
        asm("tex.level.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}], 0;"
            : "=r"(texel.x), "=r"(texel.y), "=r"(texel.z), "=r"(texel.w)
            : "l"(handle), "r"(at.x), "r"(at.y));
        return texel;
    }
    INLINE void write(uint4 texel, uint2 at) const {
        asm volatile("sust.p.2d.v4.b32.trap [%0, {%1, %2}], {%3, %4, %5, %6};"
            :: "l"(handle), "r"(at.x), "r"(at.y), "r"(texel.x), "r"(texel.y), "r"(texel.z), "r"(texel.w));
    }
};

}

// The kernels reinterpret only between signed and unsigned integers, which a conversion does too.
template <class To, class From> INLINE To as_type(From value) { return To(value); }
