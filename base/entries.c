#include "base/entries.h"

#include "base/error.h"
#include "base/text_file.h"

typedef struct {
  vc_scanner in; /* its errors are given a line by vc_parse_entries */
  vc_arena *arena;
  const char *opener; /* the bracket of the list that the entries are in, or NULL */
} parser;

static bool ends_line(char next) { return !next || strchr("#\r\n", next); }

static bool take_in_line(vc_scanner *in, char wanted) {
  bool is_next = vc_scan_peek_in_line(in) == wanted;
  in->at += is_next;
  return is_next;
}

static vc_substring name_in_line(vc_scanner *in) {
  vc_scan_peek_in_line(in);
  return vc_scan_name(in);
}

static bool set_term(parser *p, vc_term *term, vc_term_kind kind, vc_substring text) {
  term->kind = kind;
  term->value.text = text;
  term->value.text.start = vc_arena_string(p->arena, text.start, (size_t)text.length);
  return term->value.text.start || vc_error_out_of_memory(p->in.error);
}

static vc_substring read_comment(vc_scanner *in) {
  in->at += strspn(in->at, "#");
  vc_scan_peek_in_line(in);
  const char *start = in->at, *end = start;
  while (vc_scan_peek_in_line(in) && !vc_line_break_length(in->at))
    end = ++in->at;
  return (vc_substring){start, (int)(end - start)};
}

/* The next three try one form each. They move `*scanner` past it only if it comes next. */

/* The heading must be the rest of the line. */
static bool take_heading(vc_scanner *scanner, vc_substring *name) {
  vc_scanner in = *scanner;
  bool is_bracketed = take_in_line(&in, '[');
  *name = name_in_line(&in);
  bool is_closed = take_in_line(&in, is_bracketed ? ']' : ':') || !is_bracketed;
  if (name->length == 0 || !is_closed || !ends_line(vc_scan_peek_in_line(&in)))
    return false;
  *scanner = in;
  return true;
}

/* `NAME = [` or `NAME: type = [`, or a bare bracket that begins no tuple. */
static bool take_list_start(vc_scanner *scanner, vc_substring *name) {
  vc_scanner in = *scanner;
  *name = vc_scan_name(&in);
  if (name->length > 0 && take_in_line(&in, ':'))
    in.at += strcspn(in.at, "=(#\r\n");
  if (name->length > 0 ? !take_in_line(&in, '=') || !vc_closer_of(vc_scan_peek(&in))
                       : *in.at != '[' && *in.at != '{')
    return false;
  scanner->at = in.at + 1;
  return true;
}

/* `import a` or `from a import b`, which come along with a pasted list. */
static bool take_import(vc_scanner *scanner) {
  vc_scanner in = *scanner;
  vc_substring keyword = vc_scan_name(&in);
  bool has_module = vc_substring_is(keyword, "from") && name_in_line(&in).length > 0;
  if (!vc_substring_is(has_module ? name_in_line(&in) : keyword, "import"))
    return false;
  bool is_bracketed = has_module && take_in_line(&in, '(');
  bool has_names = false;
  while ((!is_bracketed || vc_scan_peek(&in)) &&
         (name_in_line(&in).length > 0 || take_in_line(&in, ',') || take_in_line(&in, '*')))
    has_names = true;
  if (!has_names || (is_bracketed && !vc_scan_take(&in, ")")) ||
      !ends_line(vc_scan_peek_in_line(&in)))
    return false;
  *scanner = in;
  return true;
}

static bool read_term(parser *p, vc_term *term) {
  vc_scanner *in = &p->in;
  vc_substring name = {in->at, 0};
  if (*in->at == '#')
    return set_term(p, term, VC_TERM_COMMENT, read_comment(in));
  if (p->opener && take_in_line(in, vc_closer_of(*p->opener))) {
    p->opener = NULL;
    return set_term(p, term, VC_TERM_LIST_END, name);
  }
  if (take_heading(in, &name))
    return set_term(p, term, VC_TERM_HEADING, name);
  if (!p->opener && take_list_start(in, &name)) {
    p->opener = in->at - 1;
    return set_term(p, term, VC_TERM_LIST, name);
  }
  vc_scanner ahead = *in;
  vc_scan_name(&ahead);
  return take_in_line(&ahead, '(')
             ? vc_scan_literal(in, p->arena, &term->value)
             : vc_scan_expected(in, "an entry, as in name('text'), or a # comment");
}

static bool read_terms(parser *p, const vc_term **link) {
  vc_scanner *in = &p->in;
  const char *counted = in->at;
  int line = 1; /* of `counted` */
  for (bool starts_line = true; vc_scan_peek_in_line(in);) {
    char next = *in->at;
    if (ends_line(next) && (next != '#' || !starts_line)) {
      in->at += next == '#' ? strcspn(in->at, "\r\n") : 1;
      starts_line = true;
      continue;
    }
    bool is_import = starts_line && !p->opener && take_import(in);
    starts_line = false;
    if (is_import)
      continue;
    vc_term *term = vc_arena_alloc(p->arena, sizeof *term);
    if (!term)
      return vc_error_out_of_memory(in->error);
    line += vc_line_breaks_before(counted, in->at);
    counted = in->at;
    *term = (vc_term){VC_TERM_ENTRY, line, {VC_LITERAL_NAME, .spelling = {in->at, 0}}, NULL};
    if (!read_term(p, term))
      return false;
    *link = term;
    link = &term->next;
    take_in_line(in, ',');
  }
  return !p->opener || vc_scan_unclosed(in, p->opener);
}

static bool locate(const vc_entries *entries, const char *place, vc_error_kind kind,
                   const char *cause, vc_error *error) {
  return vc_error_set(error, kind, "%s:%d: %s", entries->name,
                      1 + vc_line_breaks_before(entries->text, place), cause);
}

bool vc_parse_entries(vc_entries *entries, const char *name, const char *text, vc_error *error) {
  *entries = (vc_entries){.name = name};
  entries->text = vc_arena_string(&entries->arena, text, strlen(text));
  if (!entries->text)
    return vc_error_set(error, VC_ERROR_RESOURCE, "%s: out of memory", name);
  const char *blamed = entries->text;
  parser p = {
      {.at = blamed, .error = error, .blamed = &blamed, .is_python = true}, &entries->arena, NULL};
  return read_terms(&p, &entries->first) ||
         locate(entries, blamed, error->kind, error->message, error);
}

bool vc_entries_error(const vc_entries *entries, const vc_literal *blamed, vc_error *error,
                      const char *format, ...) {
  va_list values;
  va_start(values, format);
  vc_phrase cause = vc_phrase_of(format, values);
  va_end(values);
  return locate(entries, blamed->spelling.start, VC_ERROR_ARGUMENT, cause.text, error);
}

void vc_entries_free(vc_entries *entries) {
  vc_arena_free(&entries->arena);
  *entries = (vc_entries){0};
}
