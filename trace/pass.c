#include "trace/pass.h"

#include "base/common.h"
#include "base/error.h"
#include "dispatch/names.h"
#include "tensor/context.h"

void vc_register_passes(vc_ctx *c, const vc_pass *const *passes) {
  for (; *passes && c->pass_count < VC_LENGTH(c->passes); passes++)
    c->passes[c->pass_count++] = *passes;
  if (*passes)
    vc_fail(c, VC_ERROR_RESOURCE, "a context knows at most %d passes", VC_LENGTH(c->passes));
}

int vc_pass_option_count(const vc_pass *pass) {
  int count = 0;
  while (count < VC_MOST_PASS_OPTIONS && pass->options[count].name)
    count++;
  return count;
}

void vc_put_pass(vc_writer *writer, const vc_pass *pass) {
  int count = vc_pass_option_count(pass);
  vc_put_text(writer, pass->name);
  for (int i = 0; i < count; i++) {
    const vc_pass_option *option = &pass->options[i];
    vc_put(writer, "%s%s=%s%s", i == 0 ? "(" : ", ", option->name,
           option->default_value ? option->default_value : "...", i == count - 1 ? ")" : "");
  }
}

#define KIND(name) (1U << VC_LITERAL_##name)

typedef struct {
  const char *description;
  unsigned kinds;      /* of a value that is no list */
  unsigned item_kinds; /* 0 if it takes no list */
  int least_items;
  int64_t least, most; /* of an integer */
} option_type;

static const option_type option_types[] = {
    [VC_PASS_FLAG] = {"True or False", .kinds = KIND(BOOL)},
    [VC_PASS_COUNT] = {"a whole number from 0", KIND(INT), .most = INT64_MAX},
    [VC_PASS_DIMS] = {"an axis or None, or a list of those", KIND(INT) | KIND(NONE),
                      KIND(INT) | KIND(NONE), .least = -VC_MAX_RANK, .most = VC_MAX_RANK - 1},
    [VC_PASS_OPS] = {"a list of quoted names of ops, such as ['mean']", KIND(NONE),
                     .item_kinds = KIND(TEXT)},
    [VC_PASS_PARAMETERS] = {"a list of parameters, such as [w, b] or [0, 2]", KIND(NONE),
                            KIND(INT) | KIND(TEXT) | KIND(NAME), .least_items = 1,
                            .most = INT64_MAX},
};

static bool is_one_of(const vc_literal *value, unsigned kinds, const option_type *type) {
  return kinds >> value->kind & 1 &&
         (value->kind != VC_LITERAL_INT ||
          (value->integer >= type->least && value->integer <= type->most));
}

static bool fits(const vc_literal *value, const option_type *type) {
  if (value->kind != VC_LITERAL_LIST)
    return is_one_of(value, type->kinds, type);
  const vc_literal *item = value->items;
  while (item && is_one_of(item, type->item_kinds, type))
    item = item->next;
  return !item && type->item_kinds && value->count >= type->least_items;
}

static bool names_known_ops(vc_ctx *c, const vc_scanner *scanner, const vc_literal *list) {
  for (const vc_literal *item = list->items; item; item = item->next)
    if (!vc_find_entry(c, item->text.start))
      return vc_scan_fail(scanner, item->spelling.start, "%s", vc_take_error(c).message);
  return true;
}

const vc_literal *vc_read_pass_option(vc_ctx *c, vc_scanner *scanner,
                                      const vc_pass_option *option) {
  vc_literal *value = vc_arena_alloc(&c->scratch, sizeof *value);
  if (!value)
    vc_error_out_of_memory(scanner->error);
  if (!value || !vc_scan_literal(scanner, &c->scratch, value))
    return NULL;
  if (!fits(value, &option_types[option->type])) {
    vc_scan_fail(scanner, value->spelling.start, "`%s` takes %s, not %.*s", option->name,
                 option_types[option->type].description, value->spelling.length,
                 value->spelling.start);
    return NULL;
  }
  bool has_ops = option->type == VC_PASS_OPS && value->kind == VC_LITERAL_LIST;
  return !has_ops || names_known_ops(c, scanner, value) ? value : NULL;
}
