#include "dispatch/schema/print.h"

#include "base/quoted.h"

static void put_part(vc_writer *writer, const char *lead, vc_substring part) {
  if (part.length > 0)
    vc_put(writer, "%s%.*s", lead, part.length, part.start);
}

static void put_sets(vc_writer *writer, const char *lead, const vc_alias_set *set) {
  for (; set; set = set->next, lead = "|")
    put_part(writer, lead, set->name);
}

static void put_alias(vc_writer *writer, const vc_annotation *alias) {
  put_sets(writer, "(", alias->before);
  vc_put_text(writer, alias->written ? "!" : "");
  put_sets(writer, " -> ", alias->after);
  vc_put_text(writer, alias->before ? ")" : "");
}

void vc_put_schema_type(vc_writer *writer, const vc_type *type) {
  bool encloses = type->kind == VC_TYPE_GENERIC || type->kind == VC_TYPE_TUPLE;
  put_part(writer, "", type->name);
  vc_put_text(writer, encloses ? "(" : "");
  for (const vc_type *member = type->members; member; member = member->next) {
    vc_put_schema_type(writer, member);
    vc_put_text(writer, member->next ? ", " : "");
  }
  if (encloses)
    vc_put_text(writer, ")");
  else if (type->has_length)
    vc_put(writer, "[%d]", type->list_length);
  else if (type->kind != VC_TYPE_NAMED)
    vc_put_text(writer, type->kind == VC_TYPE_LIST ? "[]" : "?");
  if (type->alias)
    put_alias(writer, type->alias);
}

void vc_put_literal(vc_writer *writer, const vc_literal *literal) {
  if (literal->kind == VC_LITERAL_TEXT) {
    vc_put_quoted(writer, literal->text);
  } else if (literal->kind == VC_LITERAL_LIST) {
    vc_put_text(writer, "[");
    for (const vc_literal *item = literal->items; item; item = item->next) {
      vc_put_literal(writer, item);
      vc_put_text(writer, item->next ? ", " : "");
    }
    vc_put_text(writer, "]");
  } else {
    put_part(writer, "", literal->spelling);
  }
}

static void put_entries(vc_writer *writer, const vc_schema_entries *entries, bool enclosed) {
  vc_put_text(writer, enclosed ? "(" : "");
  bool starred = false;
  for (const vc_schema_entry *entry = entries->first; entry; entry = entry->next) {
    vc_put_text(writer, entry->keyword_only && !starred ? "*, " : "");
    starred = entry->keyword_only;
    vc_put_schema_type(writer, entry->type);
    put_part(writer, " ", entry->name);
    if (entry->default_value) {
      vc_put_text(writer, "=");
      vc_put_literal(writer, entry->default_value);
    }
    vc_put_text(writer, entry->next || entries->variadic ? ", " : "");
  }
  vc_put_text(writer, entries->variadic ? "..." : "");
  vc_put_text(writer, enclosed ? ")" : "");
}

/* A lone result that begins with a tuple would be read as several results. */
static bool results_need_parentheses(const vc_schema_entries *results) {
  return results->count + results->variadic != 1 ||
         (results->first && results->first->type_spelling.start[0] == '(');
}

char *vc_schema_print(const vc_schema *schema, const char *source, vc_arena *arena) {
  /* Nothing grows more than a byte that becomes an octal escape. */
  size_t capacity = strlen("\\000") * strlen(source) + 1;
  char *text = vc_arena_alloc(arena, capacity);
  if (!text)
    return NULL;
  vc_writer writer = vc_writer_over(text, capacity);
  put_part(&writer, "", schema->space);
  put_part(&writer, schema->space.length > 0 ? "::" : "", schema->name);
  put_part(&writer, ".", schema->overload);
  put_entries(&writer, &schema->arguments, true);
  vc_put_text(&writer, " -> ");
  put_entries(&writer, &schema->results, results_need_parentheses(&schema->results));
  return text;
}
