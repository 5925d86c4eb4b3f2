/* Values as Python spells them, read without regard to the type that they are meant for. */
#ifndef VC_BASE_LITERAL_H
#define VC_BASE_LITERAL_H

#include "base/arena.h"
#include "base/scanner.h"

/* How deeply lists, and types, may nest. It bounds the recursion of whatever walks them. */
enum { VC_SCHEMA_MAX_DEPTH = 32 };

typedef enum {
  VC_LITERAL_NONE,
  VC_LITERAL_BOOL,
  VC_LITERAL_INT,
  VC_LITERAL_REAL,      /* 1., -1.5e3, inf, nan */
  VC_LITERAL_IMAGINARY, /* 2j */
  VC_LITERAL_TEXT,
  VC_LITERAL_NAME, /* f32, contiguous_format */
  VC_LITERAL_LIST,
} vc_literal_kind;

typedef struct vc_literal vc_literal;
struct vc_literal {
  vc_literal_kind kind;
  vc_substring spelling;
  union {
    int64_t integer; /* a bool is 0 or 1 */
    double real;
    vc_substring text; /* with its escapes undone */
    struct {
      const vc_literal *first;
      int count;
    } list;
  };
  const vc_literal *next; /* in the enclosing list */
};

/* The literal is the arena's, and points into the scanner's text. NULL after an error. */
const vc_literal *vc_literal_read(vc_scanner *scanner, vc_arena *arena);

#endif
