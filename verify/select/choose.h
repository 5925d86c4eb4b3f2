/* This folder chooses among tests by a configuration's criteria, whether they are the engine's own
 * cases or another tool's records. A test is first reduced to a candidate, which holds only the
 * keys that its criteria ask about. The choice depends on nothing but the tests, their order and
 * the seed of any shuffle, so every shard of a run makes the same one. */
#ifndef VC_VERIFY_SELECT_CHOOSE_H
#define VC_VERIFY_SELECT_CHOOSE_H

#include "verify/select/config.h"

typedef struct {
  vc_key name;
  vc_key value;
} vc_test_argument;

typedef struct {
  const vc_criteria *criteria;
  vc_key id;
  vc_substring id_text; /* kept with the candidate; it may be empty */
  vc_key op;
  vc_key error; /* 0 for a valid test */
  vc_key rank, shape, dtype;
  /* The first of a name gives its value. Any further ones only tell groups apart. */
  const vc_test_argument *arguments;
  int argument_count;
} vc_test;

/* It can be moved as bytes. The text of its id follows `values`. */
typedef struct {
  const vc_criteria *criteria;
  vc_key id;
  vc_key op;
  vc_key bucket;
  vc_key group;
  uint32_t bytes;
  bool is_invalid;
  bool is_taken;
  /* Of `specifics`, 0 where none matches, and then of `full_params`. Each is keyed with its bucket
   * and its place here, so one table can tell which a bucket has met. */
  vc_key values[];
} vc_candidate;

/* A multiple of the candidate's alignment. */
size_t vc_candidate_bytes(const vc_test *test);
void vc_make_candidate(const vc_selection_config *config, const vc_test *test,
                       vc_candidate *candidate);
const char *vc_candidate_id(const vc_candidate *candidate);

/* A list is a table of ids, whose objects are the candidates. One whose id is in the list already
 * is left out. False if memory is short. */
bool vc_add_candidate(vc_symbols *list, vc_candidate *candidate);

enum { VC_UNSHUFFLED = -1 };

/* Marks those that are taken, going through them in order or as the seed shuffles them. False if
 * memory is short. */
bool vc_choose(const vc_symbols *list, int64_t shuffle_seed);

#endif
