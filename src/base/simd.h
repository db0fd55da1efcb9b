// Run-time dispatch among the compiled versions of a Highway kernel.
//
// Highway's own dispatcher is in libhwy, whose initialization calibrates a timer for several milliseconds.
// Every new connection would pay for that, so only Highway's headers are used.
//
// A kernel's source file includes this header, defines HWY_TARGET_INCLUDE and includes
// <hwy/foreach_target.h>.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#if defined(__x86_64__)
// Only these four targets are tested, so no -march flag or later Highway may select another. AVX-512 is that
// of Ice Lake and Zen 4 on: without their byte permutations, it is no faster than AVX2 here.
#define HWY_DISABLED_TARGETS (~(HWY_EMU128 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3_DL))
// No kernel uses these instructions, and virtual machines often hide them.
#define HWY_DISABLE_PCLMUL_AES
#define HWY_WANT_AVX3_DL
#define HWY_COMPILE_ALL_ATTAINABLE
#define WORDFILTER_SIMD_VERSIONS(kernel) \
  &HWY_STATIC_DISPATCH(kernel), &N_SSE4::kernel, &N_AVX2::kernel, &N_AVX3_DL::kernel
#else
// The kernels need the number of lanes at compile time, so a flag such as -march=armv9-a must not choose
// scalable vectors.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_COMPILE_ONLY_STATIC
#define WORDFILTER_SIMD_VERSIONS(kernel) &HWY_STATIC_DISPATCH(kernel)
#endif

// The version of `kernel` for the active target.
#define WORDFILTER_SIMD_DISPATCH(kernel)                                         \
  ([] {                                                                          \
    static constexpr std::array versions{WORDFILTER_SIMD_VERSIONS(kernel)};      \
    return versions[static_cast<std::size_t>(::wordfilter::active_simd_target)]; \
  }())

namespace wordfilter {

// A CPU that supports one target supports all earlier ones. On ARM64 the baseline is NEON.
enum class SimdTarget { baseline, sse4, avx2, avx512 };

SimdTarget detect_simd_target();
std::string_view get_simd_target_name(SimdTarget target);

// Initially detect_simd_target(). Tests and benchmarks lower it.
extern SimdTarget active_simd_target;

}  // namespace wordfilter
