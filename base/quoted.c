#include "base/quoted.h"

#include <string.h>

#include "base/text.h"

static const char escape_letters[] = "\\'\"abfnrtv";
static const char escaped[] = "\\'\"\a\b\f\n\r\t\v";

static const char *after_prefix(const char *text) {
  return text + (*text && strchr("rRuU", *text));
}

static size_t quote_length(const char *quote) {
  return quote[1] == quote[0] && quote[2] == quote[0] ? 3 : 1;
}

const char *vc_literal_end(const char *text) {
  const char *quote = after_prefix(text);
  if (*quote != '\'' && *quote != '"')
    return text;
  size_t length = quote_length(quote);
  for (const char *at = quote + length; *at; at++) {
    if (strncmp(at, quote, length) == 0)
      return at + length;
    if (*at == '\\' && at[1])
      at += vc_line_break_length(at + 1) == 2 ? 2 : 1;
    else if (length == 1 && vc_line_break_length(at))
      break;
  }
  return NULL;
}

/* Gives how many digits it has read. */
static int read_digits(const char *text, uint32_t base, int most, uint32_t *code) {
  static const char digits[] = "0123456789abcdef";
  int count = 0;
  for (; count < most && text[count] >= '0'; count++) {
    const char *digit = memchr(digits, text[count] | ' ', base);
    if (!digit)
      break;
    *code = *code * base + (uint32_t)(digit - digits);
  }
  return count;
}

/* `*at` is just past the backslash, and is moved past the escape. */
static char *decode_escape(const char **at, char *out) {
  const char *text = *at, *letter = strchr(escape_letters, *text);
  if (letter || vc_line_break_length(text)) {
    *at += letter ? 1 : vc_line_break_length(text);
    return letter ? vc_encode_utf8(out, (uint32_t)escaped[letter - escape_letters]) : out;
  }
  uint32_t code = 0;
  int width = *text == 'x' ? 2 : *text == 'u' ? 4 : *text == 'U' ? 8 : 0;
  int count = width ? read_digits(text + 1, 16, width, &code) : read_digits(text, 8, 3, &code);
  if (width + count == 0)
    return vc_encode_utf8(out, '\\');
  *at += count + (width > 0);
  bool is_character = code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  return count >= width && is_character ? vc_encode_utf8(out, code) : NULL;
}

char *vc_decode_literal(const char *start, const char *end, char *out) {
  bool is_raw = *start == 'r' || *start == 'R';
  const char *quote = after_prefix(start);
  end -= quote_length(quote);
  for (const char *at = quote + quote_length(quote); out && at < end;) {
    if (vc_line_break_length(at)) {
      at += vc_line_break_length(at);
      *out++ = '\n';
    } else if (*at == '\\' && !is_raw) {
      at++;
      out = decode_escape(&at, out);
    } else {
      *out++ = *at++;
    }
  }
  return out;
}

void vc_write_literal(FILE *stream, const char *text) {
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
