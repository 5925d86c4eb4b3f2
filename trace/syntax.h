/* What the printer and the parser agree on. docs/programs.md has the grammar. */
#ifndef VC_TRACE_SYNTAX_H
#define VC_TRACE_SYNTAX_H

enum {
  VC_TEXT_VERSION = 1,   /* the latest that this release reads */
  VC_LONGEST_NAME = 255, /* of a variable, function, test, op or argument */
};

#endif
