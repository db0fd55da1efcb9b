// What the SQL benchmarks need in C: the backend's CPU time, and a trigger that does nothing.
#include <ctime>

extern "C" {
// clang-format off
#include <postgres.h>
#include <commands/trigger.h>
#include <fmgr.h>
// clang-format on

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(cpu_seconds);
Datum cpu_seconds(FunctionCallInfo /*fcinfo*/) {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  PG_RETURN_FLOAT8(static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9);
}

PG_FUNCTION_INFO_V1(empty_trigger);
Datum empty_trigger(FunctionCallInfo fcinfo) {
  return PointerGetDatum(reinterpret_cast<TriggerData*>(fcinfo->context)->tg_trigtuple);
}
}
