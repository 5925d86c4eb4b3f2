#include "base/literal.h"

#include <math.h>

#include "base/error.h"
#include "base/quoted.h"

typedef struct {
  vc_scanner *in;
  vc_arena *arena;
  int depth; /* how many brackets are open */
} reader;

static const vc_literal constants[] = {{VC_LITERAL_NONE, .text = {"None", 4}},
                                       {VC_LITERAL_BOOL, .text = {"True", 4}, .integer = 1},
                                       {VC_LITERAL_BOOL, .text = {"False", 5}},
                                       {VC_LITERAL_REAL, .text = {"inf", 3}, .real = INFINITY},
                                       {VC_LITERAL_REAL, .text = {"nan", 3}, .real = NAN}};

static bool keep(const reader *r, vc_substring part, const char **copy) {
  *copy = vc_arena_string(r->arena, part.start, (size_t)part.length);
  return *copy || vc_error_out_of_memory(r->in->error);
}

static bool read_literal(reader *r, bool may_have_key, vc_literal *literal);

/* From one bracket to the other. */
static bool read_items(reader *r, vc_literal *literal) {
  vc_scanner *in = r->in;
  const char *opener = in->at++;
  char closer = vc_closer_of(*opener);
  if (++r->depth > VC_LITERAL_MOST_DEPTH)
    return vc_scan_fail(in, opener, "%s more than %d deep",
                        in->is_python ? "brackets are nested" : "lists nest",
                        VC_LITERAL_MOST_DEPTH);
  bool has_comma = false;
  for (const vc_literal **link = &literal->items; vc_scan_peek(in) != closer; literal->count++) {
    /* A file may end far from the mistake, so its opening bracket is blamed. */
    if (in->is_python && !*in->at)
      return vc_scan_unclosed(in, opener);
    vc_literal *item = vc_arena_alloc(r->arena, sizeof *item);
    if (!item)
      return vc_error_out_of_memory(in->error);
    if (!read_literal(r, *opener == '(', item))
      return false;
    *link = item;
    link = &item->next;
    has_comma |= vc_scan_peek(in) == ',';
    if ((*in->at || !in->is_python) && !vc_scan_separator(in, closer))
      return false;
  }
  in->at++;
  /* Within other brackets, a lone value in parentheses is itself. */
  if (--r->depth > 0 && literal->kind == VC_LITERAL_LIST && *opener == '(' && literal->items &&
      !has_comma)
    *literal = *literal->items;
  return true;
}

static bool expected_a_value(vc_scanner *in) {
  return vc_scan_expected(in, in->is_python    ? "a value, such as a string in straight quotes"
                              : *in->at == '(' ? "a value, with any list in [ ]"
                                               : "a value");
}

/* Reads a constant, a name or a call. `start` is at its sign, if it has one. */
static bool read_word(reader *r, const char *start, vc_literal *literal) {
  vc_scanner *in = r->in;
  bool has_sign = in->at != start;
  vc_scan_peek(in);
  vc_substring name = vc_scan_name(in);
  vc_scanner ahead = *in;
  literal->kind =
      in->is_python && vc_scan_peek_in_line(&ahead) == '(' ? VC_LITERAL_CALL : VC_LITERAL_NAME;
  for (int i = 0; i < VC_LENGTH(constants) && literal->kind == VC_LITERAL_NAME; i++)
    if (vc_substrings_equal(name, constants[i].text))
      *literal = constants[i];
  if (name.length == 0 || (has_sign && literal->kind != VC_LITERAL_REAL)) {
    in->at = start;
    return expected_a_value(in);
  }
  if (*start == '-')
    literal->real = -literal->real;
  if (literal->kind != VC_LITERAL_NAME && literal->kind != VC_LITERAL_CALL)
    return true;
  /* PyTorch prints a device without quotes: cuda:0. */
  if (!in->is_python && *in->at == ':' && vc_is_digit(in->at[1]))
    in->at += 1 + strspn(in->at + 1, "0123456789");
  literal->text = vc_scan_since(in, name.start);
  if (!keep(r, literal->text, &literal->text.start))
    return false;
  return literal->kind == VC_LITERAL_NAME || (vc_scan_peek(in) && read_items(r, literal));
}

static void read_real(vc_scanner *in, bool is_negative, vc_literal *literal) {
  literal->real = (is_negative ? -1 : 1) * vc_read_real(&in->at);
  /* PyTorch prints 2j as 0.+2.j. */
  if (literal->real == 0 && (*in->at == '+' || *in->at == '-')) {
    const char *end = in->at;
    double imaginary = vc_read_real(&end);
    if (*end == 'j') {
      literal->real = imaginary;
      in->at = end;
    }
  }
  literal->kind = *in->at == 'j' ? VC_LITERAL_IMAGINARY : VC_LITERAL_REAL;
  in->at += *in->at == 'j';
}

/* `start` is at the sign, if there is one. */
static bool read_integer(vc_scanner *in, const char *start, vc_literal *literal) {
  /* The least integer fits only if it is read with its sign. */
  bool sign_is_apart = in->at > start + 1;
  in->at = sign_is_apart ? in->at : start;
  literal->kind = VC_LITERAL_INT;
  if (!vc_scan_integer(in, &literal->integer))
    return false;
  if (sign_is_apart && *start == '-')
    literal->integer = -literal->integer;
  vc_scanner ahead = *in;
  if (in->is_python && vc_scan_take_word(&ahead, "L")) /* Python 2's long, in old .npy files */
    *in = ahead;
  return true;
}

static bool read_value(reader *r, vc_literal *literal) {
  vc_scanner *in = r->in;
  char first = vc_scan_peek(in);
  const char *start = in->at;
  if (first == '-' || first == '+') {
    in->at += 1 + strspn(start + 1, " \t");
  } else if (in->is_python ? vc_closer_of(first) : first == '[') {
    literal->kind = VC_LITERAL_LIST;
    return read_items(r, literal);
  } else if (!vc_is_digit(first) && vc_quoted_is_next(in)) {
    literal->kind = VC_LITERAL_TEXT;
    return vc_scan_quoted(in, r->arena, &literal->text);
  }
  if (!vc_is_digit(in->at[*in->at == '.']))
    return read_word(r, start, literal);
  char after_digits = in->at[strspn(in->at, "0123456789")];
  if (!after_digits || !strchr(".eEj", after_digits))
    return read_integer(in, start, literal);
  read_real(in, first == '-', literal);
  return true;
}

static bool read_literal(reader *r, bool may_have_key, vc_literal *literal) {
  vc_scan_peek(r->in);
  const char *start = r->in->at;
  *literal = (vc_literal){.text = {"", 0}};
  vc_substring key = may_have_key ? vc_scan_keyword(r->in) : literal->text;
  if (!read_value(r, literal))
    return false;
  /* A value that stood alone in parentheses keeps its own spelling. */
  if (!literal->spelling.start)
    literal->spelling = vc_scan_since(r->in, start);
  literal->key = NULL;
  return key.length == 0 || keep(r, key, &literal->key);
}

bool vc_scan_literal(vc_scanner *scanner, vc_arena *arena, vc_literal *literal) {
  return read_literal(&(reader){scanner, arena, 0}, false, literal);
}

bool vc_store_integers(const vc_scanner *scanner, const vc_literal *list, int64_t *integers) {
  for (const vc_literal *item = list->items; item; item = item->next) {
    vc_substring found = item->spelling;
    if (item->kind != VC_LITERAL_INT || item->key)
      return vc_scan_fail(scanner, found.start, "expected an integer, found '%.*s'",
                          (int)vc_smaller(found.length, (int64_t)strcspn(found.start, "\r\n")),
                          found.start);
    *integers++ = item->integer;
  }
  return true;
}
