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

static bool is_list_of(const vc_literal *value, bool (*fits)(const vc_literal *)) {
  if (value->kind != VC_LITERAL_LIST)
    return false;
  const vc_literal *item = value->items;
  while (item && fits(item))
    item = item->next;
  return !item;
}

static bool is_flag(const vc_literal *value) { return value->kind == VC_LITERAL_BOOL; }

static bool is_count(const vc_literal *value) {
  return value->kind == VC_LITERAL_INT && value->integer >= 0;
}

static bool is_dim(const vc_literal *value) {
  return value->kind == VC_LITERAL_NONE ||
         (value->kind == VC_LITERAL_INT && value->integer >= -VC_MAX_RANK &&
          value->integer < VC_MAX_RANK);
}

static bool is_dims(const vc_literal *value) { return is_dim(value) || is_list_of(value, is_dim); }

static bool is_text(const vc_literal *value) { return value->kind == VC_LITERAL_TEXT; }

static bool is_ops(const vc_literal *value) {
  return value->kind == VC_LITERAL_NONE || is_list_of(value, is_text);
}

static bool is_parameter(const vc_literal *value) {
  return is_count(value) || is_text(value) || value->kind == VC_LITERAL_NAME;
}

static bool is_parameters(const vc_literal *value) {
  return value->kind == VC_LITERAL_NONE || (is_list_of(value, is_parameter) && value->items);
}

static const struct {
  bool (*fits)(const vc_literal *value);
  const char *description;
} option_types[] = {
    [VC_PASS_FLAG] = {is_flag, "True or False"},
    [VC_PASS_COUNT] = {is_count, "a whole number from 0"},
    [VC_PASS_DIMS] = {is_dims, "an axis or None, or a list of those"},
    [VC_PASS_OPS] = {is_ops, "a list of quoted names of ops, such as ['mean']"},
    [VC_PASS_PARAMETERS] = {is_parameters, "a list of parameters, such as [w, b] or [0, 2]"},
};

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
  if (!option_types[option->type].fits(value)) {
    vc_scan_fail(scanner, value->spelling.start, "`%s` takes %s, not %.*s", option->name,
                 option_types[option->type].description, value->spelling.length,
                 value->spelling.start);
    return NULL;
  }
  bool has_ops = option->type == VC_PASS_OPS && value->kind == VC_LITERAL_LIST;
  return !has_ops || names_known_ops(c, scanner, value) ? value : NULL;
}
