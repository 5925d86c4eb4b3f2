/* The one reader of values that are spelled as in Python: None, True, -1.5e3, 'text', [1, 2]. It
 * gives a tree with each value's place in the text. Nothing is evaluated, and what a value means is
 * up to the caller.
 *
 * Schemas, samples and programs have PyTorch's syntax for defaults. A scanner that `is_python`, as
 * for lists of entries, .npy headers and options, reads Python's own. They differ in this:
 *
 *                    PyTorch's             Python's
 *   lists            [1, 2]                also (1, 2) and {1, 2}
 *   names            strided, cuda:0       torch.float32
 *   calls            none                  date(2027, 3, day=1)
 *   text             'a' or "a"            also r'a', '''a''', and 'a' 'b' for 'ab'
 *   numeric escapes  \351 is a byte        \351, \xe9 and \u00e9 are a character
 *   unknown escapes  are refused           keep their backslash
 */
#ifndef VC_BASE_LITERAL_H
#define VC_BASE_LITERAL_H

#include "base/arena.h"
#include "base/scanner.h"

/* How deeply brackets may nest. It bounds the recursion of whatever walks a literal. */
enum { VC_LITERAL_MOST_DEPTH = 32 };

typedef enum {
  VC_LITERAL_NONE,
  VC_LITERAL_BOOL,      /* `integer` is 0 or 1 */
  VC_LITERAL_INT,       /* `integer` */
  VC_LITERAL_REAL,      /* `real`: 1., -1.5e3, inf, nan */
  VC_LITERAL_IMAGINARY, /* `real`: 2j */
  VC_LITERAL_TEXT,      /* `text`, with its escapes undone */
  VC_LITERAL_NAME,      /* `text` */
  VC_LITERAL_LIST,      /* `items` */
  VC_LITERAL_CALL,      /* `text` is the name, and `items` are the arguments */
} vc_literal_kind;

typedef struct vc_literal vc_literal;
struct vc_literal {
  vc_literal_kind kind;
  int count;             /* of the items */
  vc_substring spelling; /* in the scanner's text, with any `key=` */
  vc_substring text;     /* a zero byte follows it; empty for numbers and lists */
  union {
    int64_t integer;
    double real;
    const vc_literal *items; /* the first of them */
  };
  const char *key;        /* of a keyword argument; otherwise NULL */
  const vc_literal *next; /* among the items of the enclosing list or call */
};

/* Reads the literal that comes next. Its items and text are the arena's. */
bool vc_scan_literal(vc_scanner *scanner, vc_arena *arena, vc_literal *literal);

/* Stores the items of a list that the scanner has read, and fails at one that is no integer. */
bool vc_store_integers(const vc_scanner *scanner, const vc_literal *list, int64_t *integers);

/* The bracket that closes `opener`, or 0 if that is no opening bracket. */
static inline char vc_closer_of(char opener) {
  return (char)(opener == '[' ? ']' : opener == '(' ? ')' : opener == '{' ? '}' : '\0');
}

#endif
