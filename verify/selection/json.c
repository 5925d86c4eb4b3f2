#include "verify/selection/json.h"

#include <stdlib.h>

#include "base/common.h"
#include "base/error.h"
#include "base/text.h"

char vc_skip_comments(vc_scanner *scanner) {
  for (;;) {
    char next = vc_scan_peek(scanner);
    const char *at = scanner->at;
    const char *end = next == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    if (end)
      scanner->at = end + 2;
    else if (next == '#' || (next == '/' && at[1] == '/'))
      scanner->at += strcspn(at, "\r\n");
    else if ((next >= ' ' && next <= '~') ||
             !(vc_scan_take(scanner, "\xEF\xBB\xBF") || vc_scan_take(scanner, "\xC2\xA0") ||
               vc_scan_take(scanner, "\x1A")))
      return next;
  }
}

/* The same, at once where a token follows one space or none, as nearly all do. */
static inline char peek(vc_scanner *scanner) {
  scanner->at += *scanner->at == ' ';
  char next = *scanner->at;
  return next > ' ' && next <= '~' && next != '#' && next != '/' ? next : vc_skip_comments(scanner);
}

static inline bool take(vc_scanner *scanner, char wanted) {
  bool is_next = peek(scanner) == wanted;
  scanner->at += is_next;
  return is_next;
}

/* The number in "\u0000", or -1. */
static int32_t code_at(const char *escape) {
  if (escape[0] != '\\' || escape[1] != 'u')
    return -1;
  char digits[5] = "";
  memcpy(digits, escape + 2, strnlen(escape + 2, 4));
  return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(digits, NULL, 16) : -1;
}

/* Moves past one escape. Gives its character, or -1. */
static int32_t read_escape(const char **at) {
  enum { SURROGATE_MASK = 0xFC00, LEADING = 0xD800, TRAILING = 0xDC00, LENGTH = 6 };
  static const char letters[] = "\"'\\/bfnrt";
  const char *letter = strchr(letters, (*at)[1]);
  int32_t code = letter ? "\"'\\/\b\f\n\r\t"[letter - letters] : code_at(*at);
  *at += letter || code < 0 ? 2 : LENGTH;
  if ((code & SURROGATE_MASK) == LEADING && (code_at(*at) & SURROGATE_MASK) == TRAILING) {
    code = 0x10000 + ((code - LEADING) << 10) + (code_at(*at) - TRAILING);
    *at += LENGTH;
  }
  return code;
}

static bool unescape(const vc_scanner *scanner, vc_arena *arena, vc_substring *text) {
  char *start = vc_arena_alloc(arena, (size_t)text->length);
  if (!start)
    return vc_error_out_of_memory(scanner->error);
  char *out = start;
  for (const char *at = text->start; at < text->start + text->length;) {
    const char *escape = at;
    if (*at != '\\') {
      *out++ = *at++;
      continue;
    }
    int32_t code = read_escape(&at);
    if (code < 0)
      return vc_scan_fail(scanner, escape, "unknown escape; write a backslash as \\\\");
    out = vc_encode_utf8(out, (uint32_t)code);
  }
  *text = (vc_substring){start, (int)(out - start)};
  return true;
}

static bool is_quote(char character) { return character == '"' || character == '\''; }

static bool read_string(vc_scanner *scanner, vc_arena *arena, vc_substring *text) {
  const char *quote = scanner->at;
  const char *end = quote + 1;
  bool has_escapes = false;
  for (; *end != *quote; end++) {
    if (*end == '\\') {
      has_escapes = true;
      end++;
    }
    if (*end == '\0' || *end == '\n' || *end == '\r')
      return vc_scan_fail(scanner, quote, "the string has no closing quote");
  }
  scanner->at = end + 1;
  *text = (vc_substring){quote + 1, (int)(end - quote - 1)};
  return !has_escapes || unescape(scanner, arena, text);
}

static const char *after_digits(const char *at) {
  while (vc_is_digit(*at))
    at++;
  return at;
}

static void read_number(vc_scanner *scanner, vc_node *node) {
  const char *whole_end = after_digits(scanner->at + 1);
  const char *end = *whole_end == '.' ? after_digits(whole_end + 1) : whole_end;
  if (*end == 'e' || *end == 'E') {
    const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
    end = vc_is_digit(*exponent) ? after_digits(exponent) : end;
  }
  node->kind = end == whole_end ? VC_NODE_INTEGER : VC_NODE_REAL;
  node->text = (vc_substring){scanner->at, (int)(end - scanner->at)};
  scanner->at = end;
}

static bool read_constant(vc_scanner *scanner, vc_node *node) {
  static const struct {
    const char *word;
    vc_node_kind kind;
  } constants[] = {{"null", VC_NODE_NULL}, {"true", VC_NODE_BOOL},     {"false", VC_NODE_BOOL},
                   {"None", VC_NODE_NULL}, {"True", VC_NODE_BOOL},     {"False", VC_NODE_BOOL},
                   {"NaN", VC_NODE_REAL},  {"Infinity", VC_NODE_REAL}, {"-Infinity", VC_NODE_REAL}};
  const char *start = scanner->at;
  for (int i = 0; i < VC_LENGTH(constants); i++) {
    if (vc_scan_take_word(scanner, constants[i].word)) {
      node->kind = constants[i].kind;
      node->text = (vc_substring){start, (int)(scanner->at - start)};
      return true;
    }
  }
  return vc_scan_expected(scanner, "a JSON value");
}

static bool read_name(vc_scanner *scanner, vc_arena *arena, vc_node *node) {
  if (!is_quote(*scanner->at))
    return vc_scan_expected(scanner, "a name in quotes");
  return read_string(scanner, arena, &node->name) &&
         (take(scanner, ':') || vc_scan_expected(scanner, "':'"));
}

static vc_node *read_item(vc_scanner *scanner, vc_arena *arena, bool is_named, int depth);

static bool read_items(vc_scanner *scanner, vc_arena *arena, vc_node *node, int depth) {
  if (depth == VC_NODE_MOST_DEPTH)
    return vc_scan_fail(scanner, scanner->at, "values nest more than %d deep", depth);
  bool is_object = *scanner->at++ == '{';
  char closer = is_object ? '}' : ']';
  node->kind = is_object ? VC_NODE_OBJECT : VC_NODE_LIST;
  for (const vc_node **link = &node->first; !take(scanner, closer); node->count++) {
    vc_node *item = read_item(scanner, arena, is_object, depth + 1);
    if (!item)
      return false;
    *link = item;
    link = &item->next;
    if (!take(scanner, ',') && *scanner->at != closer)
      return vc_scan_expected(scanner, is_object ? "',' or '}'" : "',' or ']'");
  }
  return true;
}

static bool read_value(vc_scanner *scanner, vc_arena *arena, vc_node *node, int depth) {
  char next = peek(scanner);
  if (next == '{' || next == '[')
    return read_items(scanner, arena, node, depth);
  node->kind = VC_NODE_STRING;
  if (is_quote(next))
    return read_string(scanner, arena, &node->text);
  if (!vc_is_digit(scanner->at[next == '-']))
    return read_constant(scanner, node);
  read_number(scanner, node);
  return true;
}

static vc_node *read_item(vc_scanner *scanner, vc_arena *arena, bool is_named, int depth) {
  vc_node *node = vc_arena_alloc(arena, sizeof *node);
  if (!node) {
    vc_error_out_of_memory(scanner->error);
    return NULL;
  }
  peek(scanner);
  *node = (vc_node){.place = scanner->at};
  bool was_read =
      (!is_named || read_name(scanner, arena, node)) && read_value(scanner, arena, node, depth);
  return was_read ? node : NULL;
}

const vc_node *vc_read_node(vc_scanner *scanner, vc_arena *arena) {
  const vc_node *node = read_item(scanner, arena, false, 0);
  return node && (!vc_skip_comments(scanner) || vc_scan_expected(scanner, "the end")) ? node : NULL;
}

vc_key vc_key_then_node(vc_key key, const vc_node *node) {
  if (node->kind == VC_NODE_REAL) {
    char digits[48];
    vc_writer writer = VC_WRITER(digits);
    vc_put_real(&writer, strtod(node->text.start, NULL));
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
