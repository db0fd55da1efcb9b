// The function auto_tag. It infers which columns identify a document, creates the rule, and checks that the
// links table can take the rule's writes.
#include "pg/server/resources.h"
#include "pg/triggers/rule_setup.h"
#include "pg/triggers/tagging/tag_rule.h"

extern "C" {
#include <access/sysattr.h>
#include <catalog/partition.h>
#include <catalog/pg_class.h>
#include <parser/parse_coerce.h>
#include <rewrite/rewriteHandler.h>
#include <utils/acl.h>
#include <utils/builtins.h>
#include <utils/fmgrprotos.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

// The names of one column of a document's key.
struct KeyColumnPair {
  String in_documents;
  String in_links;
};

Vector<String> list_primary_key_columns(Oid table) {
  Vector<String> names;
  for (const Index& index : list_indexes(table)) {
    if (!index.is_primary) continue;
    for (const Column& column : index.columns) names.push_back(column.name);
  }
  return names;
}

// Whether `table`, or one of its partitions, is partitioned by `column`.
bool is_partitioned_by(Oid table, const String& column) {
  return std::ranges::any_of(list_table_and_descendants(table, AccessShareLock), [&](Oid member) {
    const OpenRelation relation(member, NoLock);
    return call_postgres([&] {
      const int bit = get_attnum(member, column.c_str()) - FirstLowInvalidHeapAttributeNumber;
      return has_partition_attrs(relation.get(), bms_make_singleton(bit), nullptr);
    });
  });
}

[[noreturn]] void throw_unknown_key_error(Oid documents) {
  throw ValidationError{
      ERRCODE_INVALID_TABLE_DEFINITION,
      "cannot tell which column identifies a row of table " + get_table_label(documents),
      "Give the links table a foreign key to it, or name a column that is unique as key_column."};
}

// The column that `link_column` refers to. A primary key may also have a partition key or a tenant's ID.
String choose_id_column(Oid documents, const Vector<String>& primary_key, const String& link_column) {
  if (primary_key.size() == 1) return primary_key[0];
  for (const String& name : {link_column, String("id")}) {
    if (primary_key.empty() ? find_column(documents, name.c_str()).has_value()
                            : std::ranges::contains(primary_key, name))
      return name;
  }
  Vector<String> candidates;
  for (const String& name : primary_key) {
    if (!is_partitioned_by(documents, name)) candidates.push_back(name);
  }
  if (candidates.size() != 1) throw_unknown_key_error(documents);
  return candidates[0];
}

// In order of precedence: key_column, a foreign key that has `link_column`, and the primary key.
Vector<KeyColumnPair> infer_document_key(const TriggerConfig& config, const Column& link_column) {
  if (const char* name = config.find("key")) return {{name, link_column.name}};
  Vector<KeyColumnPair> pairs;
  const Vector<Oid> document_tables = list_table_and_ancestors(config.table);
  for (const ForeignKey& key : list_foreign_keys(config.links)) {
    if (!key.has(link_column.number) || !std::ranges::contains(document_tables, key.referenced_table))
      continue;
    for (const ForeignKey::Part& part : key.parts) pairs.push_back({part.referenced.name, part.column.name});
    return pairs;
  }

  const Vector<String> primary_key = list_primary_key_columns(config.table);
  const String id = choose_id_column(config.table, primary_key, link_column.name);
  if (primary_key.empty()) return {{id, link_column.name}};
  for (const String& name : primary_key) {
    if (name == id) {
      pairs.push_back({id, link_column.name});
    } else if (find_column(config.links, name.c_str())) {
      pairs.push_back({name, name});
    } else if (!is_partitioned_by(config.table, name)) {
      throw_unknown_key_error(config.table);
    }
  }
  return pairs;
}

void bind_document_key(TriggerConfig& config) {
  const Vector<KeyColumnPair> pairs =
      infer_document_key(config, get_column(config.links, config.get("link_key")));
  config.remove("key");
  config.remove("link_key");
  for (const KeyColumnPair& pair : pairs) {
    config.add("key", pair.in_documents);
    config.add("link_key", pair.in_links);
  }
}

void require_assignable(Oid type, Oid source_table, const Column& column) {
  if (call_postgres([&] { return can_coerce_type(1, &type, &column.type, COERCION_ASSIGNMENT); })) return;
  const String label = column.label();
  WORDFILTER_ERROR(
      errcode(ERRCODE_DATATYPE_MISMATCH),
      errmsg("%s is of type %s", label.c_str(), format_type_be(column.type)),
      errdetail("The key of \"%s\" is of type %s.", get_rel_name(source_table), format_type_be(type)),
      errhint("Give the column the type of the key."));
}

void require_origin_type(const Column& column) {
  if (!call_postgres([&] { return type_is_enum(column.base_type); }))
    return void(require_type(column, {TypeCategory::string}));
  call_postgres([&] {
    DirectFunctionCall2(enum_in, CStringGetDatum(kAutomaticOrigin), ObjectIdGetDatum(column.base_type));
  });
}

void require_link_privileges(const LinksTable& links) {
  const Oid role = links.documents_owner;
  for (const AclMode mode : {ACL_SELECT, ACL_INSERT, ACL_DELETE}) {
    if (call_postgres([&] {
          return pg_class_aclcheck(links.table, role, mode) == ACLCHECK_OK ||
                 pg_attribute_aclcheck(links.table, links.entity.number, role, mode) == ACLCHECK_OK;
        })) {
      continue;
    }
    WORDFILTER_ERROR(
        errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
        errmsg("permission denied for table %s", get_rel_name(links.table)),
        errhint("Links are written by the owner of the articles. Grant %s SELECT, INSERT, UPDATE and DELETE.",
                GetUserNameFromId(role, false)));
  }
  links.run_as_writer([&] { require_trusted_table(links.table, GetUserId()); });
}

// Checks that a row can be inserted with values for only `written_columns`.
void require_defaults(Oid table, const Vector<AttrNumber>& written_columns) {
  const OpenRelation relation(table, AccessShareLock);
  if (relation->rd_rel->relkind == RELKIND_PARTITIONED_TABLE || relation->rd_rules != nullptr ||
      (relation->trigdesc != nullptr && relation->trigdesc->trig_insert_before_row)) {
    return;
  }
  for (int i = 0; i < RelationGetNumberOfAttributes(relation.get()); ++i) {
    const auto* column = TupleDescAttr(RelationGetDescr(relation.get()), i);
    if (!column->attnotnull || column->attisdropped || column->attgenerated != '\0' ||
        std::ranges::contains(written_columns, column->attnum) ||
        call_postgres([&] { return build_column_default(relation.get(), column->attnum); }) != nullptr) {
      continue;
    }
    throw ValidationError{ERRCODE_NOT_NULL_VIOLATION,
                          get_column(table, NameStr(column->attname)).label() + " would be left null",
                          "Give it a default, or drop its NOT NULL constraint."};
  }
}

// Throws if a column is named for two purposes.
Vector<AttrNumber> list_written_columns(const LinksTable& links) {
  Vector<AttrNumber> numbers;
  Vector<const char*> purposes;
  const auto add_column = [&](const Column& column, const char* purpose) {
    if (const auto found = std::ranges::find(numbers, column.number); found != numbers.end()) {
      throw ValidationError{ERRCODE_DUPLICATE_COLUMN,
                            concat("column ", double_quote(column.name), " cannot hold both the ",
                                   purposes[found - numbers.begin()], " and the ", purpose),
                            "Name two different columns of the links table."};
    }
    numbers.push_back(column.number);
    purposes.push_back(purpose);
  };
  for (const Column& column : links.key) add_column(column, "article");
  add_column(links.entity, "person");
  if (links.origin) add_column(*links.origin, "origin");
  if (links.count) add_column(*links.count, "count");
  return numbers;
}

void validate_links_table(const TagRule& rule, Oid entity_type) {
  const LinksTable& links = rule.links;
  const Vector<AttrNumber> written_columns = list_written_columns(links);
  require_assignable(entity_type, rule.dictionary, links.entity);
  for (std::size_t i = 0; i < rule.key.size(); ++i)
    require_assignable(rule.key[i].type, rule.table, links.key[i]);
  if (links.origin) require_origin_type(*links.origin);
  if (links.count) require_type(*links.count, {TypeCategory::integer});
  require_link_privileges(links);
  require_defaults(links.table, written_columns);
  if (links.has_key_index) return;
  call_postgres([&] {
    ereport(NOTICE,
            errmsg("table \"%s\" has no index that starts with column \"%s\"", get_rel_name(links.table),
                   links.key[0].name.c_str()),
            errhint("Create one, or each UPDATE and DELETE of an article will read all the links."));
  });
}

}  // namespace

WORDFILTER_FUNCTION(auto_tag) {
  TriggerConfig config = read_rule_arguments(fcinfo, TriggerKind::tag, "articles");
  bind_document_key(config);
  for (const TriggerConfig& existing : list_declared_rules(config.table)) {
    if (existing.links == config.links && existing.has("link_person", config.get("link_person")))
      drop_rule(existing);
  }
  create_rule(config);
  const TagRule rule(config.trigger);
  validate_links_table(rule, get_entity_codec(rule, open_rule_dictionary(config)).type());
  PG_RETURN_VOID();
}

}  // namespace wordfilter::pg
