#include "pg/triggers/censoring/column_constraints.h"

#include <span>

#include "pg/server/resources.h"

extern "C" {
#include <access/sysattr.h>
#include <catalog/pg_type.h>
#include <executor/executor.h>
#include <optimizer/optimizer.h>
#include <rewrite/rewriteHandler.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/typcache.h>
}

// The functions in the unnamed namespace may ereport(ERROR); call them only inside call_postgres.
namespace wordfilter::pg {
namespace {

// The elements of an array of a variable-length type.
struct ArrayElements {
  ArrayElements(Datum value, Oid type) : array(DatumGetArrayTypeP(value)) {
    deconstruct_array(array, type, -1, false, TYPALIGN_INT, &values, &nulls, &count);
  }

  ArrayType* array;
  Datum* values = nullptr;
  bool* nulls = nullptr;
  int count = 0;
};

// Returns the base type of `type`. If that is a domain, replaces `typmod` with the domain's.
Oid resolve_domain(Oid type, int32& typmod) {
  int32 domain_typmod = -1;  // getBaseTypeAndTypmod asserts this value
  const Oid base_type = getBaseTypeAndTypmod(type, &domain_typmod);
  if (base_type != type) typmod = domain_typmod;
  return base_type;
}

bool has_length_limit(Oid base_type, int32 typmod) {
  return typmod >= VARHDRSZ && (base_type == VARCHAROID || base_type == BPCHAROID);
}

// domain_check_safe would do, but needs PostgreSQL 17.
bool satisfies_domain(Datum value, Oid domain) {
  auto* reference = static_cast<DomainConstraintRef*>(palloc(sizeof(DomainConstraintRef)));
  InitDomainConstraintRef(domain, reference, CurrentMemoryContext, /*need_exprstate=*/true);
  ExprContext* context = CreateStandaloneExprContext();
  context->domainValue_datum = value;
  context->domainValue_isNull = false;
  bool is_satisfied = true;
  for (int i = 0; is_satisfied && i < list_length(reference->constraints); ++i) {
    const auto* constraint = list_nth_node(DomainConstraintState, reference->constraints, i);
    is_satisfied =
        constraint->constrainttype != DOM_CONSTRAINT_CHECK || ExecCheck(constraint->check_exprstate, context);
  }
  FreeExprContext(context, /*isCommit=*/true);
  return is_satisfied;
}

bool satisfies_type(Datum value, Oid type, int32 typmod) {
  CHECK_FOR_INTERRUPTS();
  const Oid base_type = resolve_domain(type, typmod);
  if (const Oid element_type = get_element_type(base_type); OidIsValid(element_type)) {
    const ArrayElements elements(value, element_type);
    for (int i = 0; i < elements.count; ++i) {
      if (!elements.nulls[i] && !satisfies_type(elements.values[i], element_type, typmod)) return false;
    }
  } else if (has_length_limit(base_type, typmod)) {
    // Trailing spaces don't count, since an assignment truncates them.
    if (DatumGetInt32(DirectFunctionCall1(bpcharlen, value)) > typmod - VARHDRSZ) return false;
  }
  return type == base_type || satisfies_domain(value, type);
}

Datum coerce_to_type(Datum value, Oid type, int32 typmod) {
  CHECK_FOR_INTERRUPTS();
  const Oid base_type = resolve_domain(type, typmod);
  if (const Oid element_type = get_element_type(base_type); OidIsValid(element_type)) {
    const auto [array, values, nulls, count] = ArrayElements(value, element_type);
    for (int i = 0; i < count; ++i) {
      if (!nulls[i]) values[i] = coerce_to_type(values[i], element_type, typmod);
    }
    value = PointerGetDatum(construct_md_array(values, nulls, ARR_NDIM(array), ARR_DIMS(array),
                                               ARR_LBOUND(array), element_type, -1, false, TYPALIGN_INT));
  } else if (has_length_limit(base_type, typmod)) {
    value = DirectFunctionCall3(base_type == VARCHAROID ? varchar : bpchar, value, Int32GetDatum(typmod),
                                /*isExplicit=*/BoolGetDatum(false));
  }
  if (type != base_type) domain_check(value, false, type, nullptr, nullptr);
  return value;
}

bool index_key_depends_on(Relation table, Relation index, AttrNumber column) {
  constexpr int kOffset = FirstLowInvalidHeapAttributeNumber;  // of the members that pull_varattnos adds
  Bitmapset* columns = nullptr;
  pull_varattnos(reinterpret_cast<Node*>(RelationGetIndexExpressions(index)), 1, &columns);
  for (const AttrNumber key : std::span(&index->rd_index->indkey.values[0], index->rd_index->indnkeyatts)) {
    if (key > 0) columns = bms_add_member(columns, key - kOffset);
  }
  for (int number = 1; number <= RelationGetNumberOfAttributes(table); ++number) {
    if (bms_is_member(number - kOffset, columns) &&
        TupleDescAttr(RelationGetDescr(table), number - 1)->attgenerated != '\0') {
      pull_varattnos(build_column_default(table, number), 1, &columns);
    }
  }
  return bms_is_member(column - kOffset, columns) || bms_is_member(InvalidAttrNumber - kOffset, columns);
}

}  // namespace

bool has_type_constraints(const Column& column) {
  return column.type != TEXTOID && column.type != JSONBOID && column.type != TEXTARRAYOID;
}

bool satisfies_type_constraints(const Column& column, Datum value) {
  return call_postgres([&] { return satisfies_type(value, column.type, column.base_typmod); });
}

Datum coerce_to_column(const Column& column, Datum value) {
  if (!has_type_constraints(column)) return value;
  return call_postgres([&] { return coerce_to_type(value, column.type, column.base_typmod); });
}

Oid find_unique_index(const Column& column) {
  const OpenRelation table(column.table, AccessShareLock);
  const List* indexes = call_postgres([&] { return RelationGetIndexList(table.get()); });
  for (int i = 0; i < list_length(indexes); ++i) {
    const OpenRelation index(list_nth_oid(indexes, i), AccessShareLock);
    const FormData_pg_index& form = *index->rd_index;
    if ((form.indisunique || form.indisexclusion) && form.indimmediate &&
        call_postgres([&] { return index_key_depends_on(table.get(), index.get(), column.number); })) {
      return form.indexrelid;
    }
  }
  return InvalidOid;
}

}  // namespace wordfilter::pg
