#include "verify/select/dialect.h"

#include "base/literal.h"
#include "base/quoted.h"

char vc_skip_comments(vc_scanner *scanner) {
  for (;;) {
    char next = vc_scan_past_comments(scanner);
    const char *at = scanner->at;
    const char *end = next == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    if (!end && (next != '/' || at[1] != '/'))
      return next;
    scanner->at = end ? end + 2 : at + strcspn(at, "\r\n");
  }
}

vc_substring vc_numeral_at(const char *at) {
  vc_error overflow;
  vc_scanner in = {.at = at, .error = &overflow};
  vc_literal number;
  if (!vc_is_digit(at[*at == '-'])) {
    if (!vc_scan_take_word(&in, "NaN") && !vc_scan_take_word(&in, "Infinity"))
      vc_scan_take_word(&in, "-Infinity");
  } else if (!vc_scan_literal(&in, NULL, &number) || number.kind == VC_LITERAL_IMAGINARY) {
    in.at = at + 1 + strspn(at + 1, "0123456789");
  }
  return vc_scan_since(&in, at);
}

static void put(vc_respelling *r, char character) { r->json.start[r->json.length++] = character; }

static void respell_string(vc_respelling *r) {
  const char *end = vc_quoted_end(r->token, false);
  size_t length = end ? (size_t)(end - r->token) : 0;
  if (!end || memchr(r->token, '\n', length) || memchr(r->token, '\r', length)) {
    r->has_failed = !vc_scan_fail(&r->scanner, r->token, "the string has no closing quote");
    return;
  }
  put(r, '"');
  for (const char *at = r->token + 1; at < end - 1; at++) {
    bool is_escaped = *at == '\\';
    at += is_escaped;
    if (*at == '"' || (is_escaped && *at != '\''))
      put(r, '\\');
    if ((unsigned char)*at < ' ' && !is_escaped)
      vc_put(&r->json, "\\u%04x", (unsigned)*at);
    else
      put(r, *at);
  }
  r->scanner.at = end;
  if (vc_skip_comments(&r->scanner) == ':') {
    put(r, '@');
    vc_put_int(&r->json, r->token - r->text);
  }
  put(r, '"');
}

static void respell_mark(vc_respelling *r) {
  char mark = *r->scanner.at++;
  if (mark == '[' || mark == '{') {
    if (r->depth == VC_DIALECT_MOST_DEPTH) {
      r->has_failed =
          !vc_scan_fail(&r->scanner, r->token, "values nest more than %d deep", r->depth);
      return;
    }
    r->closers[r->depth++] = mark == '[' ? ']' : '}';
  }
  r->depth -= r->depth > 0 && mark == r->closers[r->depth - 1];
  bool is_last_comma = mark == ',' && r->depth > 0 &&
                       vc_skip_comments(&r->scanner) == r->closers[r->depth - 1] &&
                       !strchr("[{,:", r->json.start[r->json.length - 1]);
  if (!is_last_comma)
    put(r, mark);
}

/* False if no number or constant comes next. */
static bool respell_word(vc_respelling *r) {
  static const char *const constants[][2] = {
      {"null", "None"}, {"true", "True"}, {"false", "False"}};
  put(r, ' ');
  r->scanner.at += vc_numeral_at(r->token).length;
  if (r->scanner.at > r->token) {
    vc_put_int(&r->json, r->token - r->text);
    return true;
  }
  for (int i = 0; i < VC_LENGTH(constants); i++) {
    if (vc_scan_take_word(&r->scanner, constants[i][0]) ||
        vc_scan_take_word(&r->scanner, constants[i][1])) {
      vc_put_text(&r->json, constants[i][0]);
      return true;
    }
  }
  return false;
}

void vc_respell(vc_respelling *r, size_t length) {
  while (r->json.length < length) {
    char next = vc_skip_comments(&r->scanner);
    r->token = r->scanner.at;
    bool is_known = true;
    if (!next)
      return;
    if (next == '"' || next == '\'')
      respell_string(r);
    else if (strchr("[]{},:", next))
      respell_mark(r);
    else
      is_known = respell_word(r);
    if (!is_known || r->has_failed) {
      /* The empty string lets Jansson object first, if no value may stand here at all. */
      vc_put_text(&r->json, is_known ? "\"\"?" : "?");
      return;
    }
  }
}
