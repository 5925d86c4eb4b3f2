#include "verify/select/choose.h"

#include <stdlib.h>

static int value_count(const vc_criteria *criteria) {
  return criteria->specifics.count + criteria->full_params.count;
}

size_t vc_candidate_bytes(const vc_test *test) {
  size_t words =
      (size_t)value_count(test->criteria) + (size_t)test->id_text.length / sizeof(vc_key) + 1;
  return sizeof(vc_candidate) + words * sizeof(vc_key);
}

const char *vc_candidate_id(const vc_candidate *candidate) {
  return (const char *)(candidate->values + value_count(candidate->criteria));
}

/* To lack a parameter is one more value of it. */
static vc_key value_of(const vc_selection_config *config, const vc_test *test, vc_key name) {
  if (name == config->rank || name == config->dtype)
    return name == config->rank ? test->rank : test->dtype;
  for (int i = 0; i < test->argument_count; i++)
    if (test->arguments[i].name == name)
      return test->arguments[i].value;
  return name == config->shape ? test->shape : 0;
}

static vc_key bucket_of(const vc_selection_config *config, const vc_test *test) {
  vc_keys permutes = test->criteria->permutes;
  vc_key bucket = vc_key_then(test->op, test->error);
  for (int i = 0; i < permutes.count && !test->error; i++)
    bucket = vc_key_then(bucket, value_of(config, test, permutes.items[i]));
  return bucket;
}

static vc_key share_in_group(const vc_test *test, vc_key name, vc_key value) {
  for (int i = 0; i < test->criteria->groups.count; i++)
    if (test->criteria->groups.items[i] == name)
      return 0;
  return vc_key_then(name, value);
}

/* A sum, since the order of the arguments makes no difference. */
static vc_key group_of(const vc_selection_config *config, const vc_test *test) {
  vc_key sum = share_in_group(test, config->dtype, test->dtype) +
               share_in_group(test, config->rank, test->rank) +
               share_in_group(test, config->shape, value_of(config, test, config->shape));
  for (int i = 0; i < test->argument_count; i++)
    if (test->arguments[i].name != config->shape)
      sum += share_in_group(test, test->arguments[i].name, ~test->arguments[i].value);
  return sum;
}

void vc_make_candidate(const vc_selection_config *config, const vc_test *test,
                       vc_candidate *candidate) {
  const vc_criteria *criteria = test->criteria;
  *candidate = (vc_candidate){.criteria = criteria,
                              .id = test->id,
                              .op = test->op,
                              .bucket = bucket_of(config, test),
                              .bytes = (uint32_t)vc_candidate_bytes(test),
                              .is_invalid = test->error != 0};
  candidate->group = vc_key_then(candidate->bucket, group_of(config, test));
  vc_key *next = candidate->values;
  for (int i = 0; i < criteria->specifics.count; i++) {
    vc_key value = value_of(config, test, criteria->specifics.items[i]);
    *next++ = vc_is_specific(config, criteria, criteria->specifics.items[i], value) ? value : 0;
  }
  for (int i = 0; i < criteria->full_params.count; i++)
    *next++ = value_of(config, test, criteria->full_params.items[i]);
  next[(size_t)test->id_text.length / sizeof *next] = 0;
  memcpy(next, test->id_text.start, (size_t)test->id_text.length);
}

bool vc_add_candidate(vc_candidates *list, vc_candidate *candidate) {
  int64_t *repeats = vc_key_place(&list->ids, candidate->id);
  if (!repeats || (*repeats)++)
    return repeats;
  if (list->count == list->capacity) {
    size_t capacity = 2 * list->capacity + 64;
    vc_candidate **items = realloc(list->items, capacity * sizeof(vc_candidate *));
    if (!items)
      return false;
    list->items = items;
    list->capacity = capacity;
  }
  list->items[list->count++] = candidate;
  return true;
}

void vc_candidates_free(vc_candidates *list) {
  free(list->items);
  vc_key_table_free(&list->ids);
  *list = (vc_candidates){0};
}

typedef struct {
  vc_key rank;
  vc_candidate *candidate;
} ranked_candidate;

static int compare_ranks(const void *a, const void *b) {
  vc_key left = ((const ranked_candidate *)a)->rank;
  vc_key right = ((const ranked_candidate *)b)->rank;
  return (left > right) - (left < right);
}

/* By a hash of the seed and the id, so the order of two tests depends on no other test. */
static bool shuffle(vc_candidates *list, int64_t seed) {
  ranked_candidate *ranked = calloc(list->count + 1, sizeof *ranked);
  if (!ranked)
    return false;
  for (size_t i = 0; i < list->count; i++)
    ranked[i] = (ranked_candidate){vc_key_then(list->items[i]->id, (uint64_t)seed), list->items[i]};
  qsort(ranked, list->count, sizeof *ranked, compare_ranks);
  for (size_t i = 0; i < list->count; i++)
    list->items[i] = ranked[i].candidate;
  free(ranked);
  return true;
}

typedef struct {
  vc_key_table counts; /* by bucket */
  vc_key_table values; /* that each bucket has met */
  vc_key_table groups; /* of the tests taken */
  bool out_of_memory;
} chooser;

/* Adds 1 to a key's number, and gives what it was. */
static int64_t count_up(chooser *c, vc_key_table *table, vc_key key) {
  int64_t *number = vc_key_place(table, key);
  c->out_of_memory = c->out_of_memory || !number;
  return number ? (*number)++ : 0;
}

static bool meets_new_value(chooser *c, const vc_candidate *test, int index) {
  vc_key parameter = vc_key_then(test->bucket, (uint64_t)index);
  return count_up(c, &c->values, vc_key_then(parameter, test->values[index])) == 0;
}

static bool is_taken_for_itself(chooser *c, const vc_candidate *test) {
  const vc_criteria *criteria = test->criteria;
  if (test->is_invalid)
    return count_up(c, &c->counts, test->bucket) < criteria->num_errorifs;
  if (criteria->all)
    return true;
  bool is_specific = false;
  bool is_new = criteria->full_params.count == 0;
  for (int i = 0; i < criteria->specifics.count; i++)
    is_specific = (test->values[i] && meets_new_value(c, test, i)) || is_specific;
  for (int i = criteria->specifics.count; i < value_count(criteria); i++)
    is_new = meets_new_value(c, test, i) || is_new;
  return is_specific || (is_new && count_up(c, &c->counts, test->bucket) < criteria->maximum);
}

bool vc_choose(vc_candidates *list, int64_t shuffle_seed) {
  chooser c = {.out_of_memory = shuffle_seed != VC_UNSHUFFLED && !shuffle(list, shuffle_seed)};
  for (size_t i = 0; i < list->count && !c.out_of_memory; i++) {
    vc_candidate *test = list->items[i];
    if (is_taken_for_itself(&c, test))
      count_up(&c, &c.groups, test->group);
    test->is_taken = vc_key_number(&c.groups, test->group) > 0;
  }
  vc_key_table_free(&c.counts);
  vc_key_table_free(&c.values);
  vc_key_table_free(&c.groups);
  return !c.out_of_memory;
}
