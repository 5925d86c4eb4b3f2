#include "base/literal.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/error.h"

static const struct {
  const char *word;
  vc_literal literal;
} keywords[] = {
    {"None", {.kind = VC_LITERAL_NONE}},
    {"True", {.kind = VC_LITERAL_BOOL, .integer = 1}},
    {"False", {.kind = VC_LITERAL_BOOL, .integer = 0}},
    {"inf", {.kind = VC_LITERAL_REAL, .real = INFINITY}},
    {"nan", {.kind = VC_LITERAL_REAL, .real = NAN}},
};

/* `scanner` is at the sign, if there is one, and `word_start` just past it. */
static bool read_word(vc_scanner *scanner, const char *word_start, vc_literal *literal) {
  const char *sign = scanner->at;
  scanner->at = word_start;
  vc_substring word = vc_scan_word(scanner);
  literal->kind = VC_LITERAL_NAME;
  for (int i = 0; i < VC_LENGTH(keywords); i++)
    if (vc_substring_is(word, keywords[i].word))
      *literal = keywords[i].literal;
  if (word.length == 0 || (sign != word_start && literal->kind != VC_LITERAL_REAL)) {
    scanner->at = sign;
    return vc_scan_expected(scanner, *sign == '(' ? "a value, with any list in [ ]" : "a value");
  }
  /* PyTorch prints a device without quotes: cuda:0. */
  if (literal->kind == VC_LITERAL_NAME && *scanner->at == ':' && vc_is_digit(scanner->at[1]))
    scanner->at += 1 + strspn(scanner->at + 1, "0123456789");
  if (*sign == '-')
    literal->real = -literal->real;
  return true;
}

static bool read_real(vc_scanner *scanner, bool negative, vc_literal *literal) {
  /* The host program's locale may have a decimal comma. */
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    return vc_error_out_of_memory(scanner->error);
  char *end = NULL;
  literal->real = (negative ? -1 : 1) * strtod_l(scanner->at, &end, plain);
  /* PyTorch prints 2j as 0.+2.j. */
  if (literal->real == 0 && (*end == '+' || *end == '-')) {
    char *sum_end = NULL;
    double imaginary = strtod_l(end, &sum_end, plain);
    if (*sum_end == 'j') {
      literal->real = imaginary;
      end = sum_end;
    }
  }
  freelocale(plain);
  literal->kind = *end == 'j' ? VC_LITERAL_IMAGINARY : VC_LITERAL_REAL;
  scanner->at = end + (*end == 'j');
  return true;
}

static bool read_number_or_word(vc_scanner *scanner, vc_literal *literal) {
  bool negative = *scanner->at == '-';
  const char *digits = scanner->at + (negative || *scanner->at == '+');
  digits += strspn(digits, " \t");
  if (!vc_is_digit(digits[*digits == '.']))
    return read_word(scanner, digits, literal);
  const char *end = digits + strspn(digits, "0123456789");
  if (*end && strchr(".eEj", *end)) {
    scanner->at = digits;
    return read_real(scanner, negative, literal);
  }
  literal->kind = VC_LITERAL_INT;
  bool sign_is_apart = digits > scanner->at + 1;
  if (sign_is_apart)
    scanner->at = digits;
  if (!vc_scan_integer(scanner, &literal->integer))
    return false;
  if (sign_is_apart && negative)
    literal->integer = -literal->integer;
  return true;
}

/* Reads what follows a backslash: a letter, or up to three octal digits. -1 if it is neither. */
static int read_escape(const char **at) {
  static const char letters[] = "abfnrtv\\'\"";
  static const char meanings[] = "\a\b\f\n\r\t\v\\'\"";
  const char *letter = strchr(letters, **at);
  if (letter) {
    ++*at;
    return meanings[letter - letters];
  }
  int code = 0;
  int digits = 0;
  for (; digits < 3 && **at >= '0' && **at <= '7'; digits++)
    code = code * 8 + (*(*at)++ - '0');
  return digits > 0 && code <= UCHAR_MAX ? code : -1;
}

static bool read_text(vc_scanner *scanner, vc_arena *arena, vc_literal *literal) {
  const char *open = scanner->at;
  const char *close = open + 1;
  for (; *close != *open; close += *close == '\\' && close[1] ? 2 : 1)
    if (*close == '\0')
      return vc_scan_fail(scanner, open, "the text has no closing quote");
  char *text = close - open < INT_MAX ? vc_arena_alloc(arena, (size_t)(close - open)) : NULL;
  if (!text)
    return vc_error_out_of_memory(scanner->error);

  int length = 0;
  for (const char *at = open + 1; at < close;) {
    const char *first = at++;
    int character = *first == '\\' ? read_escape(&at) : (unsigned char)*first;
    if (character < 0)
      return vc_scan_fail(scanner, first, "unknown escape in the text");
    text[length++] = (char)character;
  }
  *literal = (vc_literal){.kind = VC_LITERAL_TEXT, .text = {text, length}};
  scanner->at = close + 1;
  return true;
}

static vc_literal *read_literal(vc_scanner *scanner, vc_arena *arena, int depth);

static bool read_list(vc_scanner *scanner, vc_arena *arena, int depth, vc_literal *literal) {
  if (depth == VC_SCHEMA_MAX_DEPTH)
    return vc_scan_fail(scanner, scanner->at, "lists nest more than %d deep", VC_SCHEMA_MAX_DEPTH);
  scanner->at++;
  *literal = (vc_literal){.kind = VC_LITERAL_LIST, .list = {NULL, 0}};
  const vc_literal **link = &literal->list.first;
  while (!vc_scan_take(scanner, "]")) {
    vc_literal *item = read_literal(scanner, arena, depth + 1);
    if (!item)
      return false;
    *link = item;
    link = &item->next;
    literal->list.count++;
    if (!vc_scan_take(scanner, ",") && vc_scan_peek(scanner) != ']')
      return vc_scan_expected(scanner, "',' or ']'");
  }
  return true;
}

static vc_literal *read_literal(vc_scanner *scanner, vc_arena *arena, int depth) {
  vc_literal *literal = vc_arena_zeroed(arena, sizeof *literal);
  if (!literal) {
    vc_error_out_of_memory(scanner->error);
    return NULL;
  }
  char first = vc_scan_peek(scanner);
  const char *start = scanner->at;
  bool found = false;
  if (first == '[')
    found = read_list(scanner, arena, depth, literal);
  else if (first == '"' || first == '\'')
    found = read_text(scanner, arena, literal);
  else
    found = read_number_or_word(scanner, literal);
  literal->spelling = (vc_substring){start, (int)vc_smaller(scanner->at - start, INT_MAX)};
  return found ? literal : NULL;
}

const vc_literal *vc_literal_read(vc_scanner *scanner, vc_arena *arena) {
  return read_literal(scanner, arena, 0);
}
