/* Lists that people keep in Python's syntax, and paste to and from Python:
 *
 *     # a comment
 *     xfail('sort', dtypes=[torch.float32], until='2027-03-01'),
 *     ("aten::foo", datetime.date(2027, 3, 1)),
 *
 * Nothing is evaluated. What the entries mean is up to the caller. */
#ifndef VC_BASE_ENTRIES_H
#define VC_BASE_ENTRIES_H

#include "base/date.h"
#include "base/literal.h"

/* What a file is a sequence of. */
typedef enum {
  VC_TERM_ENTRY,   /* its value is a call or a tuple */
  VC_TERM_COMMENT, /* its text is what follows the #s of a line with nothing else, trimmed */
  VC_TERM_HEADING, /* its text is the name in `[name]` or `name:`, or alone on its line */
  VC_TERM_LIST, /* its text is NAME in `NAME = [`, or "" for a bare bracket; its entries follow */
  VC_TERM_LIST_END, /* the bracket that closes that */
} vc_term_kind;

typedef struct vc_term vc_term;
struct vc_term {
  vc_term_kind kind;
  int line; /* where it begins */
  vc_literal value;
  const vc_term *next;
};

/* All zeros is an empty list. */
typedef struct {
  const char *name; /* for messages */
  const char *text; /* a copy, which the spellings are in */
  const vc_term *first;
  vc_arena arena; /* holds the terms; the caller may add to it with vc_arena_alloc */
} vc_entries;

/* `text` is UTF-8, as in a vc_text_file that was just read, and is not needed afterwards. `name`
 * is. The entries are to be freed either way. */
bool vc_parse_entries(vc_entries *entries, const char *name, const char *text, vc_error *error);
void vc_entries_free(vc_entries *entries);

/* Says "NAME:LINE: cause" with the line of `blamed`, and returns false. */
bool vc_entries_error(const vc_entries *entries, const vc_literal *blamed, vc_error *error,
                      const char *format, ...) VC_PRINTF(4, 5);

typedef struct {
  const char *const *names;
  int count;
  int required;   /* the first so many must be given */
  int positional; /* the first so many may be given without their names */
} vc_parameters;

/* Matches the items of a call or tuple to parameters, as Python does. `arguments` gets one for
 * each: NULL if it is left out or None. */
bool vc_bind_entry(const vc_entries *entries, const vc_literal *entry,
                   const vc_parameters *parameters, const vc_literal **arguments, vc_error *error);

/* Both leave the result as it is if the argument is NULL. `what` names it in a message. */
bool vc_string_argument(const vc_entries *entries, const vc_literal *argument, const char *what,
                        const char **text, vc_error *error);
/* '2027-03-01' or datetime.date(2027, 3, 1) */
bool vc_date_argument(const vc_entries *entries, const vc_literal *argument, vc_date *date,
                      vc_error *error);

#endif
