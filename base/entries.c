#include "base/entries.h"

#include "base/error.h"
#include "base/quoted.h"
#include "base/scanner.h"
#include "base/text_file.h"

typedef struct {
  vc_entries *entries;
  vc_scanner scanner; /* its errors are given a line by vc_parse_entries */
  const char *counted;
  int line; /* of `counted` */
  int depth;
} parser;

static const char openers[] = "([{", closers[] = ")]}";

static char closer_of(char opener) {
  const char *found = opener ? strchr(openers, opener) : NULL;
  return (char)(found ? closers[found - openers] : '\0');
}

static int line_of(parser *p, const char *place) {
  for (; p->counted < place; p->counted++)
    p->line += vc_line_break_length(p->counted) == 1;
  for (; p->counted > place; p->counted--)
    p->line -= vc_line_break_length(p->counted - 1) == 1;
  return p->line;
}

static char peek_in_line(parser *p) {
  for (size_t size; (size = vc_blank_length(p->scanner.at)) > 0;)
    p->scanner.at += size;
  return *p->scanner.at;
}

static bool ends_line(char next) { return !next || strchr("#\r\n", next); }

static char peek(parser *p) {
  while (peek_in_line(p) && ends_line(*p->scanner.at))
    p->scanner.at += *p->scanner.at == '#' ? strcspn(p->scanner.at, "\r\n") : 1;
  return *p->scanner.at;
}

static bool take_in_line(parser *p, char wanted) {
  bool is_next = peek_in_line(p) == wanted;
  p->scanner.at += is_next;
  return is_next;
}

static bool take(parser *p, char wanted) { return peek(p) == wanted && take_in_line(p, wanted); }

static void *allocate(parser *p, size_t bytes) {
  void *memory = vc_arena_zeroed(&p->entries->arena, bytes);
  if (!memory)
    vc_error_out_of_memory(p->scanner.error);
  return memory;
}

static bool keep(parser *p, vc_substring part, const char **text) {
  *text = vc_arena_string(&p->entries->arena, part.start, (size_t)part.length);
  return *text || vc_error_out_of_memory(p->scanner.error);
}

/* Links a new term at `*end`, which then moves on. */
static vc_term *append(parser *p, const vc_term ***end) {
  vc_term *term = allocate(p, sizeof *term);
  if (term) {
    *term = (vc_term){.line = line_of(p, p->scanner.at), .text = ""};
    **end = term;
    *end = &term->next;
  }
  return term;
}

static vc_substring read_name(parser *p) {
  const char *start = p->scanner.at;
  if (vc_is_word_character(*start) && !vc_is_digit(*start))
    while (vc_is_word_character(*p->scanner.at) || *p->scanner.at == '.')
      p->scanner.at++;
  return (vc_substring){start, (int)(p->scanner.at - start)};
}

/* Literals that are next to each other make one string. */
static bool read_string(parser *p, vc_term *term) {
  const char *first = p->scanner.at;
  for (const char *end; (end = vc_literal_end(p->scanner.at)) != p->scanner.at; peek(p)) {
    if (!end)
      return vc_scan_fail(&p->scanner, p->scanner.at, "the string has no closing quote");
    p->scanner.at = end;
  }
  char *out = allocate(p, (size_t)(p->scanner.at - first));
  if (!out)
    return false;
  term->kind = VC_TERM_STRING;
  term->text = out;
  p->scanner.at = first;
  for (const char *end; (end = vc_literal_end(p->scanner.at)) != p->scanner.at; peek(p)) {
    out = vc_decode_literal(p->scanner.at, end, out);
    if (!out)
      return vc_scan_fail(&p->scanner, p->scanner.at, "the string has a bad numeric escape");
    p->scanner.at = end;
  }
  return true;
}

static bool read_term(parser *p, vc_term *term);

static bool read_argument(parser *p, vc_term *term) {
  const char *start = p->scanner.at;
  vc_substring key = read_name(p);
  if (key.length > 0 && take(p, '='))
    return keep(p, key, &term->key) && read_term(p, term);
  p->scanner.at = start;
  return read_term(p, term);
}

static bool never_closed(parser *p, const char *opener) {
  return vc_scan_fail(&p->scanner, opener, "this '%c' is never closed", *opener);
}

/* From one bracket to the other. A lone value in parentheses is itself, as in Python. */
static bool read_items(parser *p, vc_term *term) {
  const char *opener = p->scanner.at++;
  char closer = closer_of(*opener), wanted[] = "',' or '?'";
  *strchr(wanted, '?') = closer;
  if (++p->depth > VC_ENTRIES_MOST_DEPTH)
    return vc_scan_fail(&p->scanner, opener, "brackets are nested more than %d deep",
                        VC_ENTRIES_MOST_DEPTH);
  bool has_comma = false;
  for (const vc_term **end = &term->items; !take(p, closer);) {
    if (!peek(p))
      return never_closed(p, opener);
    vc_term *item = append(p, &end);
    if (!item || !(*opener == '(' ? read_argument(p, item) : read_term(p, item)))
      return false;
    if (take(p, ','))
      has_comma = true;
    else if (peek(p) && peek(p) != closer)
      return vc_scan_expected(&p->scanner, wanted);
  }
  if (--p->depth > 0 && term->kind == VC_TERM_SEQUENCE && *opener == '(' && term->items &&
      !has_comma) {
    const char *key = term->key;
    *term = *term->items;
    term->key = key;
  }
  return true;
}

static bool read_term(parser *p, vc_term *term) {
  char next = peek(p);
  if (vc_literal_end(p->scanner.at) != p->scanner.at)
    return read_string(p, term);
  if (closer_of(next)) {
    term->kind = VC_TERM_SEQUENCE;
    return read_items(p, term);
  }
  if (vc_is_digit(next) || next == '-' || next == '+') {
    term->kind = VC_TERM_INTEGER;
    return vc_scan_integer(&p->scanner, &term->integer);
  }
  vc_substring name = read_name(p);
  if (name.length == 0)
    return vc_scan_expected(&p->scanner, "a value, such as a string in straight quotes");
  term->integer = vc_substring_is(name, "True");
  term->kind = peek_in_line(p) == '('                            ? VC_TERM_CALL
               : vc_substring_is(name, "None")                   ? VC_TERM_NONE
               : term->integer || vc_substring_is(name, "False") ? VC_TERM_BOOL
                                                                 : VC_TERM_NAME;
  return keep(p, name, &term->text) && (term->kind != VC_TERM_CALL || read_items(p, term));
}

static bool read_comment(parser *p, vc_term *term) {
  p->scanner.at += strspn(p->scanner.at, "#");
  peek_in_line(p);
  const char *start = p->scanner.at, *end = start;
  while (peek_in_line(p) && !vc_line_break_length(p->scanner.at))
    end = ++p->scanner.at;
  term->kind = VC_TERM_COMMENT;
  return keep(p, (vc_substring){start, (int)(end - start)}, &term->text);
}

/* Empty, with nothing read, unless the rest of the line is a heading. */
static vc_substring read_heading(parser *p) {
  const char *start = p->scanner.at;
  bool is_bracketed = take_in_line(p, '[');
  peek_in_line(p);
  vc_substring name = read_name(p);
  bool is_closed = take_in_line(p, is_bracketed ? ']' : ':') || !is_bracketed;
  if (name.length > 0 && is_closed && ends_line(peek_in_line(p)))
    return name;
  p->scanner.at = start;
  return (vc_substring){start, 0};
}

/* Moves to the bracket of `NAME = [` or `NAME: type = [`, if that comes next. */
static vc_substring read_assignment(parser *p) {
  const char *start = p->scanner.at;
  vc_substring name = read_name(p);
  if (take_in_line(p, ':'))
    p->scanner.at += strcspn(p->scanner.at, "=(#\r\n");
  if (name.length > 0 && take_in_line(p, '=') && closer_of(peek(p)))
    return name;
  p->scanner.at = start;
  return (vc_substring){start, 0};
}

/* Moves past `import a` or `from a import b`, which come along with a pasted list. */
static bool skip_import(parser *p) {
  const char *start = p->scanner.at;
  vc_substring keyword = read_name(p);
  bool has_module = vc_substring_is(keyword, "from") && peek_in_line(p) && read_name(p).length > 0;
  if (has_module && peek_in_line(p))
    keyword = read_name(p);
  bool is_bracketed = has_module && take_in_line(p, '(');
  bool has_names = false;
  while (vc_substring_is(keyword, "import") && (is_bracketed ? peek(p) : peek_in_line(p)) &&
         (read_name(p).length > 0 || take_in_line(p, ',') || take_in_line(p, '*')))
    has_names = true;
  if (has_names && (!is_bracketed || take(p, ')')) && ends_line(peek_in_line(p)))
    return true;
  p->scanner.at = start;
  return false;
}

/* `*opener` is the bracket of the list that the entries are in, or NULL. */
static bool read_entry(parser *p, vc_term *term, const char **opener) {
  const char *start = p->scanner.at;
  if (*opener && take_in_line(p, closer_of(**opener))) {
    term->kind = VC_TERM_LIST_END;
    *opener = NULL;
    return true;
  }
  vc_substring name = read_heading(p);
  if (name.length > 0) {
    term->kind = VC_TERM_HEADING;
    return keep(p, name, &term->text);
  }
  name = *opener ? name : read_assignment(p);
  if (!*opener && (name.length > 0 || *start == '[' || *start == '{')) {
    term->kind = VC_TERM_LIST;
    *opener = p->scanner.at++;
    return keep(p, name, &term->text);
  }
  read_name(p);
  bool is_entry = peek_in_line(p) == '(';
  p->scanner.at = start;
  return is_entry ? read_term(p, term)
                  : vc_scan_expected(&p->scanner, "an entry, as in name('text'), or a # comment");
}

static bool read_entries(parser *p) {
  const char *opener = NULL;
  const vc_term **end = &p->entries->first;
  for (bool starts_line = true; peek_in_line(p);) {
    char next = *p->scanner.at;
    if (ends_line(next) && (next != '#' || !starts_line)) {
      p->scanner.at += next == '#' ? strcspn(p->scanner.at, "\r\n") : 1;
      starts_line = true;
      continue;
    }
    if (starts_line && !opener && skip_import(p)) {
      starts_line = false;
      continue;
    }
    vc_term *term = append(p, &end);
    if (!term || !(next == '#' ? read_comment(p, term) : read_entry(p, term, &opener)))
      return false;
    take_in_line(p, ',');
    starts_line = false;
  }
  return !opener || never_closed(p, opener);
}

bool vc_parse_entries(vc_entries *entries, const char *name, const char *text, vc_error *error) {
  *entries = (vc_entries){.name = name};
  vc_error cause;
  const char *blamed = text;
  parser p = {entries, {.at = text, .error = &cause, .blamed = &blamed}, text, 1, 0};
  return read_entries(&p) ||
         vc_error_set(error, cause.kind, "%s:%d: %s", name, line_of(&p, blamed), cause.message);
}

void vc_entries_free(vc_entries *entries) {
  vc_arena_free(&entries->arena);
  *entries = (vc_entries){0};
}
