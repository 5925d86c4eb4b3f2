#include "base/scanner.h"

#include <errno.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/text_file.h"

int vc_word_length(const char *text) {
  const char *end = text;
  while (vc_is_word_character(*end))
    end++;
  return (int)vc_smaller(end - text, INT_MAX);
}

char vc_scan_peek_in_line(vc_scanner *scanner) {
  for (size_t size; (size = vc_blank_length(scanner->at)) > 0;)
    scanner->at += size;
  return *scanner->at;
}

char vc_scan_past_comments(vc_scanner *scanner) {
  char next;
  while ((next = vc_scan_peek_in_line(scanner)) == '#' || next == '\r' || next == '\n')
    scanner->at += next == '#' ? strcspn(scanner->at, "\r\n") : 1;
  return next;
}

vc_substring vc_scan_word(vc_scanner *scanner) {
  int length = vc_is_digit(vc_scan_peek(scanner)) ? 0 : vc_word_length(scanner->at);
  scanner->at += length;
  return (vc_substring){scanner->at - length, length};
}

vc_substring vc_scan_name(vc_scanner *scanner) {
  const char *start = scanner->at;
  scanner->at += vc_is_digit(*start) ? 0 : vc_word_length(start);
  while (scanner->is_python && scanner->at > start && *scanner->at == '.')
    scanner->at += 1 + vc_word_length(scanner->at + 1);
  return vc_scan_since(scanner, start);
}

vc_substring vc_scan_keyword(vc_scanner *scanner) {
  vc_scan_peek(scanner);
  vc_substring name = {scanner->at, vc_word_length(scanner->at)};
  scanner->at += name.length;
  if (name.length > 0 && vc_scan_take(scanner, "="))
    return name;
  scanner->at = name.start;
  return (vc_substring){name.start, 0};
}

bool vc_scan_require(vc_scanner *scanner, const char *token) {
  return vc_scan_take(scanner, token) || vc_scan_expected(scanner, vc_spell("'%s'", token).text);
}

bool vc_scan_integer(vc_scanner *scanner, int64_t *integer) {
  char first = vc_scan_peek(scanner);
  if (!vc_is_digit(scanner->at[first == '-' || first == '+']))
    return vc_scan_expected(scanner, "an integer");
  char *end = NULL;
  errno = 0;
  *integer = strtoll(scanner->at, &end, 10);
  if (errno == ERANGE)
    return vc_scan_fail(scanner, scanner->at, "the integer does not fit in 64 bits");
  scanner->at = end;
  return true;
}

bool vc_scan_separator(vc_scanner *scanner, char closer) {
  return vc_scan_take(scanner, ",") || *scanner->at == closer ||
         vc_scan_expected(scanner, vc_spell("',' or '%c'", closer).text);
}

bool vc_scan_unclosed(const vc_scanner *scanner, const char *opener) {
  return vc_scan_fail(scanner, opener, "this '%c' is never closed", *opener);
}

bool vc_scan_expected(vc_scanner *scanner, const char *wanted) {
  unsigned char next = (unsigned char)vc_scan_peek(scanner);
  const char *at = scanner->at;
  if (next == '\0')
    return vc_scan_fail(scanner, at, "expected %s, found the end", wanted);
  if (next < ' ' || next > '~')
    return vc_scan_fail(scanner, at, "expected %s, found the byte 0x%02X", wanted, next);
  int length = vc_word_length(at);
  return vc_scan_fail(scanner, at, "expected %s, found '%.*s'", wanted, length ? length : 1, at);
}

bool vc_scan_fail(const vc_scanner *scanner, const char *where, const char *format, ...) {
  scanner->error->kind = VC_ERROR_ARGUMENT;
  if (scanner->blamed)
    *scanner->blamed = where;
  vc_writer message = VC_WRITER(scanner->error->message);
  if (scanner->line)
    vc_put(&message, "column %td: ", where - scanner->line + 1);
  va_list values;
  va_start(values, format);
  vc_put_list(&message, format, values);
  va_end(values);
  return false;
}
