/* dispatch/schema/ reads and prints the signatures of ops, in PyTorch's schema syntax. There are
 * two steps. This header parses any schema to a tree, which records what was written and gives no
 * name a meaning; print.h writes it back as a line that parses to the same tree. signature.h then
 * lowers a tree to what the runtime can call, and refuses the rest with its column and the cause.
 *
 *   schema     [word "::"] word ["." word] "(" arguments ")" "->" (result | "(" results ")")
 *   argument   type word ["=" literal] | "*" | "..."
 *   result     type [word] | "..."
 *   type       base [alias] {("?" | "[" [integer] "]") [alias]}
 *   base       word {"." word} | generic "(" types ")" | "(" types ")"
 *   alias      "(" sets ["!"] ["->" sets] ")" | "!" | "($" integer "! -> )"
 *   sets       (word | "*") {"|" (word | "*")}
 */
#ifndef VC_DISPATCH_SCHEMA_SCHEMA_H
#define VC_DISPATCH_SCHEMA_SCHEMA_H

#include "base/literal.h"

/* How deeply types may nest. It bounds the recursion of whatever walks them. */
enum { VC_SCHEMA_MAX_DEPTH = 32 };
/* The most that N may be in int[N]. */
enum { VC_SCHEMA_MAX_LIST_LENGTH = 1024 };
/* The most types and alias sets in a schema. Comparing two takes time in the square of this. */
enum { VC_SCHEMA_MAX_PARTS = 2048 };

typedef struct vc_alias_set vc_alias_set;
struct vc_alias_set {
  vc_substring name; /* a word, or the wildcard "*" */
  const vc_alias_set *next;
};

/* (a|b! -> c) */
typedef struct {
  const vc_alias_set *before; /* NULL for a bare "!" */
  const vc_alias_set *after;  /* NULL without the arrow */
  int serial;                 /* a bare "!" is a set of its own: the first in a schema is 1 */
  bool written;
} vc_annotation;

typedef enum {
  VC_TYPE_NAMED,   /* Tensor, the variable t, the class __torch__.torch.classes.c10d.Work */
  VC_TYPE_GENERIC, /* Dict(str, t), and Future, Await, RRef and Union likewise */
  VC_TYPE_TUPLE,
  VC_TYPE_LIST,
  VC_TYPE_OPTIONAL,
} vc_type_kind;

typedef struct vc_type vc_type;
struct vc_type {
  vc_type_kind kind;
  bool has_length;
  int list_length;            /* the N of int[N], else 0 */
  vc_substring name;          /* of a named or generic type */
  const vc_annotation *alias; /* or NULL */
  const vc_type *members;     /* the first; a list or an optional has just one */
  const vc_type *next;        /* among the members of the enclosing type */
};

/* An argument or a result. */
typedef struct vc_schema_entry vc_schema_entry;
struct vc_schema_entry {
  const vc_type *type;
  vc_substring type_spelling;
  vc_substring name;               /* empty for a result that has none */
  const vc_literal *default_value; /* or NULL */
  bool keyword_only;
  const vc_schema_entry *next;
};

typedef struct {
  const char *start; /* where they begin in the text */
  const vc_schema_entry *first;
  int count;
  bool variadic; /* they end in "..." */
} vc_schema_entries;

typedef struct {
  vc_substring space; /* the namespace; may be empty */
  vc_substring name;
  vc_substring overload; /* may be empty */
  vc_schema_entries arguments;
  vc_schema_entries results;
} vc_schema;

/* The tree is the arena's, and points into `text`. An error gives the column and the cause. */
bool vc_schema_parse(const char *text, vc_arena *arena, vc_schema *schema, vc_error *error);
/* Reads no further than the overload's name, and leaves the arguments and results empty. */
bool vc_schema_parse_name(const char *text, vc_schema *schema, vc_error *error);

#endif
