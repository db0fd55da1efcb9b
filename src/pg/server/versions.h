// Defines the newer servers' functions in terms of the older ones', so that no other code tests
// PG_VERSION_NUM.
#pragma once

#include "pg/server/postgres.h"

#if PG_VERSION_NUM >= 160000

extern "C" {
#include <nodes/miscnodes.h>
}

#define TAKE_RANGE_TABLE(query, parser) \
  ((query)->rtable = (parser)->p_rtable, (query)->rteperminfos = (parser)->p_rteperminfos)
#define TREE_WALKER(function) function
#define PERMISSION_INFO(namespace_item) ((namespace_item)->p_perminfo)

#else

// The tree walkers take a function pointer with no prototype.
#define TREE_WALKER(function) reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(function))
#define member_can_set_role is_member_of_role

#define TAKE_RANGE_TABLE(query, parser) ((query)->rtable = (parser)->p_rtable)
#define PERMISSION_INFO(namespace_item) ((namespace_item)->p_rte)

// Only for schemas and for relations, respectively.
#define object_aclcheck(catalog, schema, role, mode) pg_namespace_aclcheck(schema, role, mode)
#define object_ownercheck(catalog, relid, role) pg_class_ownercheck(relid, role)

// There are no soft errors.
#define SOFT_ERROR_OCCURRED(context) false
#define errsave(context, ...) ereport(ERROR, __VA_ARGS__)

#endif

#if PG_VERSION_NUM < 170000
#define index_insert_cleanup(index, definition) ((void)0)
#endif

#if PG_VERSION_NUM < 180000
#define EXECUTOR_RUN_ALL(query) ExecutorRun(query, ForwardScanDirection, 0, true)
#else
#define EXECUTOR_RUN_ALL(query) ExecutorRun(query, ForwardScanDirection, 0)
#endif

#if PG_VERSION_NUM < 190000

// The macros below must not expand in these declarations.
extern "C" {
#include <access/heapam.h>
#include <catalog/namespace.h>
#include <utils/syscache.h>
}

// An enum of this name exists, but the callbacks of these versions take an int.
#define SysCacheIdentifier int
#define TupleDescFinalize(descriptor) ((void)0)
// `options` must be 0.
#define heap_delete(table, tid, command, options, crosscheck, wait, failure) \
  heap_delete(table, tid, command, crosscheck, wait, failure, false)
#define FuncnameGetCandidates(name, count, argument_names, variadic, defaults, out, missing_ok, flags) \
  FuncnameGetCandidates(name, count, argument_names, variadic, defaults, out, missing_ok)

#endif
