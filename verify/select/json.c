#include "verify/select/json.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/error.h"

/* Jansson's own message would quote the respelled text, so its cause is told of the user's. */
static void explain(const json_error_t *mistake, vc_respelling *respelling) {
  static const char *const expected[][2] = {{"'}' expected", "',' or '}'"},
                                            {"']' expected", "',' or ']'"},
                                            {"':' expected", "':'"},
                                            {"string or '}' expected", "a name in quotes"},
                                            {"end of file expected", "the end"},
                                            {"invalid token", "a JSON value"},
                                            {"unexpected token", "a JSON value"}};
  bool is_at_end = json_error_code(mistake) == json_error_premature_end_of_input;
  vc_respell(respelling, is_at_end ? SIZE_MAX : (size_t)mistake->position);
  if (respelling->has_failed && (size_t)mistake->position == respelling->json.length)
    return;
  vc_scanner *scanner = &respelling->scanner;
  scanner->at = respelling->token;
  const char *near = strstr(mistake->text, " near ");
  vc_substring cause = vc_whole(mistake->text);
  cause.length = near ? (int)(near - cause.start) : cause.length;
  for (int i = 0; i < VC_LENGTH(expected); i++) {
    if (vc_substring_is(cause, expected[i][0])) {
      vc_scan_expected(scanner, expected[i][1]);
      return;
    }
  }
  if (vc_substring_is(cause, "invalid escape"))
    cause = vc_whole("unknown escape; write a backslash as \\\\");
  vc_scan_fail(scanner, scanner->at, "%.*s", cause.length, cause.start);
}

static bool keep(vc_arena *arena, const char *start, size_t length, vc_substring *kept) {
  *kept = (vc_substring){vc_arena_string(arena, start, length), (int)length};
  return kept->start;
}

static vc_node *node_of(json_t *value, const char *text, vc_arena *arena);

static bool add_items(vc_node *node, json_t *value, const char *text, vc_arena *arena) {
  const vc_node **link = &node->first;
  void *member = json_object_iter(value);
  for (; member || (size_t)node->count < json_array_size(value); node->count++) {
    vc_node *item = node_of(member ? json_object_iter_value(member)
                                   : json_array_get(value, (size_t)node->count),
                            text, arena);
    if (!item)
      return false;
    *link = item;
    link = &item->next;
    if (!member)
      continue;
    const char *name = json_object_iter_key(member), *mark = strrchr(name, '@');
    item->place = text + strtol(mark + 1, NULL, 10);
    if (!keep(arena, name, (size_t)(mark - name), &item->name))
      return false;
    member = json_object_iter_next(value, member);
  }
  return true;
}

/* `text` is what was respelled. NULL if memory is short. */
static vc_node *node_of(json_t *value, const char *text, vc_arena *arena) {
  vc_node *node = vc_arena_alloc(arena, sizeof *node);
  if (!node)
    return NULL;
  *node = (vc_node){.kind = VC_NODE_NULL, .text = vc_whole("null"), .place = text};
  if (json_is_boolean(value)) {
    node->kind = VC_NODE_BOOL;
    node->text = vc_whole(json_is_true(value) ? "true" : "false");
  } else if (json_is_integer(value)) {
    node->text = vc_numeral_at(text + json_integer_value(value));
    bool is_whole = strspn(node->text.start, "-0123456789") >= (size_t)node->text.length;
    node->kind = is_whole ? VC_NODE_INTEGER : VC_NODE_REAL;
  } else if (json_is_string(value)) {
    node->kind = VC_NODE_STRING;
    if (!keep(arena, json_string_value(value), json_string_length(value), &node->text))
      return NULL;
  } else if (!json_is_null(value)) {
    node->kind = json_is_object(value) ? VC_NODE_OBJECT : VC_NODE_LIST;
    return add_items(node, value, text, arena) ? node : NULL;
  }
  return node;
}

const vc_node *vc_read_node(vc_scanner *scanner, vc_arena *arena) {
  vc_skip_comments(scanner);
  size_t size = vc_respelled_size(scanner->at);
  char *json = vc_arena_alloc(arena, size);
  if (!json) {
    vc_error_out_of_memory(scanner->error);
    return NULL;
  }
  vc_respelling start = {
      .scanner = *scanner, .text = scanner->at, .json = vc_writer_over(json, size)};
  vc_respelling whole = start;
  vc_respell(&whole, SIZE_MAX);
  json_error_t mistake;
  json_t *value = json_loadb(json, whole.json.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &mistake);
  const vc_node *node = value ? node_of(value, start.text, arena) : NULL;
  /* Jansson gives no message when memory is short. */
  if (!value && mistake.text[0])
    explain(&mistake, &start);
  else if (!node)
    vc_error_out_of_memory(scanner->error);
  json_decref(value);
  return node;
}

vc_key vc_key_then_node(vc_key key, const vc_node *node) {
  if (node->kind == VC_NODE_REAL) {
    char digits[48];
    vc_writer writer = VC_WRITER(digits);
    vc_put_real(&writer, vc_read_real(&(const char *){node->text.start}));
    return vc_key_then_word(key, vc_whole(digits));
  }
  if (node->kind < VC_NODE_LIST)
    return vc_key_then_text(key, node->text);
  key = vc_key_then(key, VC_KEY_OPEN);
  for (const vc_node *item = node->first; item; item = item->next)
    key = vc_key_then_node(node->kind == VC_NODE_OBJECT ? vc_key_then_word(key, item->name) : key,
                           item);
  return vc_key_then(key, VC_KEY_CLOSE);
}
