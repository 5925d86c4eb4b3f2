/* Lists that people keep in Python's syntax, and paste to and from Python:
 *
 *     # a comment
 *     xfail('sort', dtypes=[torch.float32], until='2027-03-01'),
 *     ("aten::foo", datetime.date(2027, 3, 1)),
 *
 * Nothing is evaluated. What the entries mean is up to the caller. */
#ifndef VC_BASE_ENTRIES_H
#define VC_BASE_ENTRIES_H

#include "base/arena.h"
#include "base/date.h"

enum { VC_ENTRIES_MOST_DEPTH = 32 };

typedef enum {
  VC_TERM_NONE,
  VC_TERM_BOOL,     /* integer */
  VC_TERM_INTEGER,  /* integer */
  VC_TERM_STRING,   /* text */
  VC_TERM_NAME,     /* text: torch.float32 */
  VC_TERM_SEQUENCE, /* items: of a tuple, a list or a set */
  VC_TERM_CALL,     /* text and items */
  /* These stand only between entries. */
  VC_TERM_COMMENT,  /* text: what follows the #s of a line that has nothing else, trimmed */
  VC_TERM_HEADING,  /* text: the name in `[name]` or `name:`, or alone on its line */
  VC_TERM_LIST,     /* text: NAME in `NAME = [`, or "" for a bare bracket; its entries follow */
  VC_TERM_LIST_END, /* the bracket that closes that */
} vc_term_kind;

typedef struct vc_term vc_term;
struct vc_term {
  vc_term_kind kind;
  int line;        /* where it begins */
  const char *key; /* of a keyword argument; otherwise NULL */
  const char *text;
  int64_t integer;
  const vc_term *items; /* the first of them */
  const vc_term *next;
};

/* All zeros is an empty list. */
typedef struct {
  const char *name;     /* for messages */
  const vc_term *first; /* calls, sequences, and what stands between them */
  vc_arena arena;       /* holds the terms; the caller may add to it with vc_arena_alloc */
} vc_entries;

/* `text` is UTF-8, as in a vc_text_file that was just read, and is not needed afterwards. `name`
 * is. The entries are to be freed either way. */
bool vc_parse_entries(vc_entries *entries, const char *name, const char *text, vc_error *error);
void vc_entries_free(vc_entries *entries);

/* Says "NAME:LINE: cause", and returns false. */
bool vc_term_error(const vc_entries *entries, const vc_term *term, vc_error *error,
                   const char *format, ...) VC_PRINTF(4, 5);

typedef struct {
  const char *const *names;
  int count;
  int required;   /* the first so many must be given */
  int positional; /* the first so many may be given without their names */
} vc_parameters;

/* Matches the items of a call or sequence to parameters, as Python does. `arguments` gets one for
 * each: NULL if it is left out or None. */
bool vc_bind_entry(const vc_entries *entries, const vc_term *entry, const vc_parameters *parameters,
                   const vc_term **arguments, vc_error *error);

/* Both leave the result as it is if the term is NULL. `what` names the term in a message. */
bool vc_term_string(const vc_entries *entries, const vc_term *term, const char *what,
                    const char **text, vc_error *error);
/* '2027-03-01' or datetime.date(2027, 3, 1) */
bool vc_term_date(const vc_entries *entries, const vc_term *term, vc_date *date, vc_error *error);

#endif
