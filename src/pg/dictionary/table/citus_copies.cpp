#include "pg/dictionary/table/citus_copies.h"

#include "pg/server/boundary.h"
#include "pg/server/catalog.h"
#include "pg/server/resources.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"

extern "C" {
#include <access/xact.h>
#include <catalog/pg_class.h>
#include <catalog/pg_namespace.h>
#include <catalog/pg_publication.h>
#include <commands/comment.h>
#include <commands/extension.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg::citus {
namespace {

// As wordfilter.copy_comment and wordfilter.restrict_copy write them.
constexpr std::string_view kCopyCommentPrefix = "copy of a wordfilter dictionary on the coordinator; ",
                           kOutdated = "outdated";

bool is_worker() {
  const Oid table =
      call_postgres([] { return get_relname_relid("pg_dist_local_group", PG_CATALOG_NAMESPACE); });
  if (!OidIsValid(table)) return false;
  int group = 0;
  scan_catalog(table, InvalidOid, {},
               [&](const CatalogRow& row) { group = DatumGetInt32(row.value(1).value); });
  return group != 0;
}

std::string_view get_table_comment(Oid table) {
  const char* comment = call_postgres([&] { return GetComment(table, RelationRelationId, 0); });
  return comment != nullptr ? comment : "";
}

bool has_copies() {
  return call_postgres([] {
    return OidIsValid(get_publication_oid("wordfilter_dictionaries", true)) &&
           OidIsValid(get_extension_oid("citus", true));
  });
}

bool may_have_changed = false;

// Runs at commit, not after each command, because `register` drops and recreates triggers with possibly no
// net change.
void on_transaction(XactEvent event, void* /*argument*/) {
  if (!std::exchange(may_have_changed, false) ||
      (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE))
    return;
  run_guarded([] {
    const ActiveSnapshot snapshot;
    const Oid function = find_extension_function("restrict_copies");
    if (OidIsValid(function) && has_copies()) call_postgres([&] { OidFunctionCall0(function); });
  });
}

}  // namespace

void check_copy(Oid dictionary) {
  if (!is_worker()) return;
  const std::string_view comment = get_table_comment(dictionary);
  // The extension's tables exist on every node, but their rows and settings do not.
  if (comment.starts_with(kCopyCommentPrefix) ? comment.substr(kCopyCommentPrefix.size()) != kOutdated
                                              : !belongs_to_extension(RelationRelationId, dictionary))
    return;
  throw ValidationError{ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "this worker has no current copy of dictionary " + get_table_label(dictionary),
                        "On the coordinator, run CALL wordfilter.distribute_dictionaries()."};
}

void check_policies_are_supported(Oid dictionary) {
  if (!get_table_comment(dictionary).starts_with(kCopyCommentPrefix)) return;
  WORDFILTER_ERROR(
      errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
      errmsg("cannot apply the policies of dictionary \"%s\" on a Citus worker", get_rel_name(dictionary)),
      errhint("Match on the coordinator, or use a scope column and a role that bypasses the policies."));
}

void after_command(const Node& command) {
  switch (nodeTag(&command)) {
    case T_AlterObjectSchemaStmt:
    case T_AlterTableStmt:
    case T_CreateTrigStmt:
    case T_DropOwnedStmt:
    case T_DropStmt:
    case T_GrantStmt:
    case T_RenameStmt:
      break;
    default:
      return;
  }
  if (may_have_changed || !has_copies()) return;
  static bool is_registered = false;
  if (!std::exchange(is_registered, true))
    call_postgres([] { RegisterXactCallback(on_transaction, nullptr); });
  may_have_changed = true;
}

}  // namespace wordfilter::pg::citus
