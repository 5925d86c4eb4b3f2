#include "base/quoted.h"

#include "base/error.h"

static const char escape_letters[] = "\\'\"abfnrtv";
static const char escaped[] = "\\'\"\a\b\f\n\r\t\v";

static const char *after_prefix(const char *text, bool is_python) {
  return text + (is_python && *text && strchr("rRuU", *text));
}

static size_t quote_length(const char *quote, bool is_python) {
  return is_python && quote[1] == quote[0] && quote[2] == quote[0] ? 3 : 1;
}

bool vc_quoted_is_next(vc_scanner *scanner) {
  vc_scan_peek(scanner);
  char quote = *after_prefix(scanner->at, scanner->is_python);
  return quote == '\'' || quote == '"';
}

const char *vc_quoted_end(const char *start, bool is_python) {
  const char *quote = after_prefix(start, is_python);
  size_t length = quote_length(quote, is_python);
  for (const char *at = quote + length; *at; at++) {
    if (*at == *quote && strncmp(at, quote, length) == 0)
      return at + length;
    if (*at == '\\' && at[1])
      at += vc_line_break_length(at + 1) == 2 ? 2 : 1;
    else if (is_python && length == 1 && vc_line_break_length(at))
      break;
  }
  return NULL;
}

/* Moves past up to `most` digits, and gives how many there were. */
static int read_digits(const char **at, uint32_t base, int most, uint32_t *code) {
  static const char digits[] = "0123456789abcdef";
  int count = 0;
  for (; count < most && **at >= '0'; count++, ++*at) {
    const char *digit = memchr(digits, **at | ' ', base);
    if (!digit)
      break;
    *code = *code * base + (uint32_t)(digit - digits);
  }
  return count;
}

/* In Python a number stands for a character, and an unknown escape keeps its backslash. */
static char *decode_python_escape(const char **at, char *out) {
  if (vc_line_break_length(*at)) {
    *at += vc_line_break_length(*at);
    return out;
  }
  uint32_t code = 0;
  int width = **at == 'x' ? 2 : **at == 'u' ? 4 : **at == 'U' ? 8 : 0;
  *at += width > 0;
  int count = width ? read_digits(at, 16, width, &code) : read_digits(at, 8, 3, &code);
  if (width + count == 0)
    return vc_encode_utf8(out, '\\');
  bool is_character = code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  return count >= width && is_character ? vc_encode_utf8(out, code) : NULL;
}

/* `*at` is just past the backslash, and is moved past the escape. NULL if that is malformed. */
static char *decode_escape(const char **at, char *out, bool is_python) {
  const char *letter = strchr(escape_letters, **at);
  uint32_t byte = 0;
  if (letter) {
    byte = (uint32_t)escaped[letter - escape_letters];
    ++*at;
  } else if (is_python) {
    return decode_python_escape(at, out);
  } else if (read_digits(at, 8, 3, &byte) == 0 || byte > UCHAR_MAX) {
    return NULL;
  }
  *out = (char)byte;
  return out + 1;
}

/* Moves past one closed text, and writes its value at `*out`, which moves on too. */
static bool decode(vc_scanner *in, char **out) {
  const char *start = in->at, *quote = after_prefix(start, in->is_python);
  bool is_raw = *start == 'r' || *start == 'R';
  size_t quotes = quote_length(quote, in->is_python);
  in->at = vc_quoted_end(start, in->is_python);
  for (const char *at = quote + quotes; at < in->at - quotes;) {
    const char *first = at++;
    if (in->is_python && vc_line_break_length(first)) {
      at = first + vc_line_break_length(first);
      *(*out)++ = '\n';
    } else if (*first != '\\' || is_raw) {
      *(*out)++ = *first;
    } else if (!(*out = decode_escape(&at, *out, in->is_python))) {
      return in->is_python ? vc_scan_fail(in, start, "the string has a bad numeric escape")
                           : vc_scan_fail(in, first, "unknown escape in the text");
    }
  }
  return true;
}

bool vc_scan_quoted(vc_scanner *scanner, vc_arena *arena, vc_substring *value) {
  /* Python joins strings that are next to each other. The value is shorter than they are. */
  vc_scanner ahead = *scanner;
  const char *end = NULL;
  do {
    end = vc_quoted_end(ahead.at, ahead.is_python);
    if (!end)
      return vc_scan_fail(scanner, ahead.at, "the %s has no closing quote",
                          ahead.is_python ? "string" : "text");
    ahead.at = end;
  } while (ahead.is_python && vc_quoted_is_next(&ahead));

  ptrdiff_t room = end - scanner->at;
  char *start = room < INT_MAX ? vc_arena_alloc(arena, (size_t)room) : NULL, *out = start;
  if (!start)
    return vc_error_out_of_memory(scanner->error);
  while (scanner->at < end && vc_scan_peek(scanner))
    if (!decode(scanner, &out))
      return false;
  *out = '\0';
  *value = (vc_substring){start, (int)(out - start)};
  return true;
}

void vc_put_quoted(vc_writer *writer, vc_substring text) {
  vc_put_text(writer, "\"");
  for (int i = 0; i < text.length; i++) {
    unsigned char byte = (unsigned char)text.start[i];
    const char *special = byte ? strchr(escaped, byte) : NULL;
    if (special)
      vc_put(writer, "\\%c", escape_letters[special - escaped]);
    else
      vc_put(writer, byte < ' ' || byte > '~' ? "\\%03o" : "%c", byte);
  }
  vc_put_text(writer, "\"");
}

void vc_write_quoted(FILE *stream, const char *text) {
  fputc('\'', stream);
  for (; *text; text++) {
    const char *special = *text == '"' ? NULL : strchr(escaped, *text);
    if (special)
      fprintf(stream, "\\%c", escape_letters[special - escaped]);
    else if ((unsigned char)*text < ' ' || *text == '\x7F')
      fprintf(stream, "\\x%02x", *text);
    else
      fputc(*text, stream);
  }
  fputc('\'', stream);
}
