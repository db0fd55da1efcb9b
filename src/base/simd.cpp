#include "base/simd.h"

namespace wordfilter {

SimdTarget detect_simd_target() {
#if defined(__x86_64__)
  // Each list holds the features that the compiler may emit for Highway's target.
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) return SimdTarget::baseline;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("fma")) {
    return SimdTarget::sse4;
  }
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
      !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512vbmi") || !__builtin_cpu_supports("avx512vbmi2") ||
      !__builtin_cpu_supports("avx512bitalg") || !__builtin_cpu_supports("avx512vpopcntdq") ||
      !__builtin_cpu_supports("avx512vnni") || !__builtin_cpu_supports("vpclmulqdq") ||
      !__builtin_cpu_supports("gfni")) {
    return SimdTarget::avx2;
  }
  return SimdTarget::avx512;
#else
  return SimdTarget::baseline;
#endif
}

std::string_view get_simd_target_name(SimdTarget target) {
  constexpr std::array<std::string_view, 4> names{"baseline", "SSE4", "AVX2", "AVX-512"};
  return names.at(static_cast<std::size_t>(target));
}

SimdTarget active_simd_target = detect_simd_target();

}  // namespace wordfilter
