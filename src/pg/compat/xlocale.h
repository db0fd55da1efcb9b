// A server built against glibc before 2.26, as conda-forge's is, has headers that still include this one.
#pragma once

#include <locale.h>  // NOLINT(modernize-deprecated-headers): included with C linkage
