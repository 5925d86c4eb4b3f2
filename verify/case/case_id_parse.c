/* Reading a case's id. Whatever it accepts is safe to try. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/common.h"
#include "base/error.h"
#include "base/scanner.h"
#include "verify/case/case_id.h"

/* Far above what any plan asks for. */
enum { MOST_LANES = 1 << 24, MOST_ELEMENTS = 1 << 28 };

typedef struct {
  const char *at;
  vc_workspace *space;
  vc_task *task;
  vc_sample *sample;
  vc_batch *batch;
  vc_arrangement *arrangement;
} reader;

static bool starts_unit(const char *text) {
  for (int dtype = 0; dtype < VC_DTYPE_COUNT; dtype++) {
    const char *name = vc_dtype_name((vc_dtype)dtype);
    if (strncmp(text, name, strlen(name)) == 0 && strncmp(text + strlen(name), "/s", 2) == 0)
      return vc_is_digit(text[strlen(name) + 2]);
  }
  return false;
}

/* A name may be a path, so it ends at the slash before the dtype and the sample. */
size_t vc_case_id_name_length(const char *id) {
  for (const char *slash = strchr(id, '/'); slash; slash = strchr(slash + 1, '/'))
    if (starts_unit(slash + 1))
      return (size_t)(slash - id);
  return strcspn(id, "/");
}

const vc_suite *vc_case_id_suite(const char *id) {
  const char *field = strstr(id + vc_case_id_name_length(id), "/suite=");
  const char *name = field ? field + strlen("/suite=") : "";
  const vc_suite *suite = vc_find_suite(name, strcspn(name, "/"));
  return suite ? suite : &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE];
}

static bool skip(reader *in, const char *text) {
  size_t length = strlen(text);
  if (strncmp(in->at, text, length) != 0)
    return false;
  in->at += length;
  return true;
}

static bool at_field_end(const reader *in) { return *in->at == '/' || *in->at == '\0'; }

/* A whole word, up to the next separator. */
static bool skip_word(reader *in, const char *word) {
  return strcspn(in->at, "/,:=") == strlen(word) && skip(in, word);
}

static bool read_int(reader *in, int64_t least, int64_t most, int64_t *value) {
  if (!isdigit((unsigned char)in->at[*in->at == '-']))
    return false;
  char *end;
  errno = 0;
  *value = strtoll(in->at, &end, 10);
  in->at = end;
  return errno == 0 && *value >= least && *value <= most;
}

/* Gives how many there were, or -1. */
static int read_ints(reader *in, const char *separator, int64_t least, int64_t most, int64_t *items,
                     int capacity) {
  int count = 0;
  if (at_field_end(in) || *in->at == ':')
    return 0;
  do {
    if (count == capacity || !read_int(in, least, most, &items[count++]))
      return -1;
  } while (skip(in, separator));
  return count;
}

static bool read_dtype(reader *in, vc_dtype *dtype) {
  size_t length = strcspn(in->at, "/:");
  in->at += length;
  return vc_dtype_from_name(in->at - length, length, dtype);
}

static bool read_input(reader *in) {
  int64_t index;
  if (!read_int(in, 0, in->sample->input_count - 1, &index) || !skip(in, "="))
    return false;
  vc_input *input = &in->sample->inputs[index];
  if (!read_dtype(in, &input->dtype) || !skip(in, ":"))
    return false;
  input->rank = read_ints(in, "x", 0, MOST_ELEMENTS, input->shape, VC_MAX_RANK);
  return !vc_shape_problem(vc_input_shape(input)) &&
         (!skip(in, ":") || read_int(in, 0, MOST_ELEMENTS, &input->domain.extent));
}

/* A value keeps the kind that it has in the sample, except that a whole number may become real; and
 * a list its length unless it is emptied or names axes. */
static bool read_value(reader *in, vc_attribute *attribute) {
  vc_value *value = &attribute->value;
  if (skip_word(in, "default")) {
    *value = attribute->default_value;
    return attribute->has_default;
  }
  if (vc_takes_text(attribute)) {
    size_t length = strcspn(in->at, "/");
    *value = vc_text(vc_kept_text(in->space, in->at, length));
    in->at += length;
    return true;
  }
  bool has_point = in->at[strcspn(in->at, "./")] == '.';
  if (value->kind == VC_VALUE_REAL || (attribute->role == VC_ROLE_NUMBER && has_point)) {
    const char *start = in->at;
    *value = vc_real(vc_read_real(&in->at));
    return in->at != start;
  }
  if (value->kind == VC_VALUE_INTS) {
    int room = (int)vc_larger(value->ints.count, VC_MAX_RANK);
    int64_t *items = vc_take(in->space, room, sizeof *items);
    int count = read_ints(in, ",", INT64_MIN, INT64_MAX, items, room);
    bool fits =
        count == 0 || count == value->ints.count || (count > 0 && attribute->role == VC_ROLE_AXIS);
    value->ints = (vc_ints){items, fits ? count : 0};
    return fits;
  }
  if (value->kind == VC_VALUE_BOOL)
    return read_int(in, 0, 1, &value->integer);
  return value->kind == VC_VALUE_INT && read_int(in, INT64_MIN, INT64_MAX, &value->integer);
}

static bool read_attribute(reader *in) {
  for (int i = 0; i < in->sample->attribute_count; i++)
    if (skip_word(in, in->sample->attributes[i].name))
      return skip(in, "=") && read_value(in, &in->sample->attributes[i]);
  return false;
}

static bool read_level(reader *in, int level) {
  for (int i = 0; i < vc_count_bundles(in->sample); i++) {
    int64_t position;
    if (i > 0 && !skip(in, ","))
      return false;
    if (skip_word(in, "-"))
      continue;
    if (!read_int(in, 0, VC_MAX_RANK, &position))
      return false;
    in->batch->batched[level] |= vc_only(i);
    in->arrangement->bundles[i].positions[level] = (uint8_t)position;
  }
  return true;
}

static bool read_in_dims(reader *in) {
  do {
    if (in->batch->level_count == VC_MAX_LEVELS || !read_level(in, in->batch->level_count++))
      return false;
  } while (skip(in, ":"));
  return true;
}

static bool read_sizes(reader *in) {
  return read_ints(in, ":", 0, INT32_MAX, in->batch->sizes, VC_MAX_LEVELS) ==
         in->batch->level_count;
}

static bool read_out_dims(reader *in) {
  int64_t dims[VC_MAX_LEVELS];
  int count = read_ints(in, ":", 0, VC_MAX_RANK, dims, VC_MAX_LEVELS);
  for (int level = 0; level < count; level++)
    in->arrangement->out_dims[level] = (int)dims[level];
  return count == in->batch->level_count;
}

static bool read_chunk(reader *in) {
  return read_int(in, 1, MOST_LANES, &in->arrangement->chunk_size);
}

static bool read_layouts(reader *in) {
  for (int i = 0; i < vc_count_bundles(in->sample); i++) {
    uint8_t *layout = &in->arrangement->bundles[i].layout;
    if (i > 0 && !skip(in, ","))
      return false;
    for (*layout = 0; !skip_word(in, vc_layout_name(*layout));)
      if (++*layout == VC_LAYOUT_COUNT)
        return false;
  }
  return true;
}

static bool read_set(reader *in, vc_set *set) {
  int64_t members[VC_MAX_BUNDLES];
  int count = read_ints(in, ",", 0, vc_count_bundles(in->sample) - 1, members, VC_MAX_BUNDLES);
  for (int i = 0; i < count; i++)
    *set |= vc_only((int)members[i]);
  return count > 0;
}

static bool read_copies(reader *in) { return read_set(in, &in->batch->equal_lanes); }

static bool read_rows(reader *in) { return read_set(in, &in->batch->equal_rows); }

static bool read_shared(reader *in) { return read_set(in, &in->batch->shared); }

static bool read_special(reader *in) {
  vc_special *special = &in->batch->special;
  for (special->kind = VC_SPECIAL_LARGEST; !skip_word(in, vc_special_name(special->kind));)
    if (++special->kind == VC_SPECIAL_KIND_COUNT)
      return false;
  return skip(in, ":") && read_set(in, &special->bundles);
}

static bool read_mode(reader *in) {
  vc_mode *mode = &in->batch->mode;
  for (*mode = VC_MODE_AUTOCAST; !skip_word(in, vc_mode_name(*mode));)
    if (++*mode == VC_MODE_COUNT)
      return false;
  return vc_in_set(in->sample->modes, (int)*mode);
}

static bool read_poison(reader *in) {
  vc_poison *poison = &in->batch->poison;
  for (poison->kind = VC_POISON_HUGE; !skip_word(in, vc_poison_name(poison->kind));)
    if (++poison->kind == VC_POISON_KIND_COUNT)
      return false;
  int64_t input;
  if (!skip(in, ":") || !read_int(in, 0, in->sample->input_count - 1, &input))
    return false;
  poison->input = (int)input;
  poison->lane = VC_EVERY_LANE;
  return !skip(in, ":") || read_int(in, 0, MOST_LANES, &poison->lane);
}

static bool read_masking(reader *in) {
  for (vc_masking masking = VC_MASK_ZERO; masking < VC_MASK_COUNT; masking++)
    if (skip_word(in, vc_masking_name(masking)))
      in->batch->masking = masking;
  return in->batch->masking != VC_MASK_NONE;
}

static bool read_suite(reader *in) {
  in->task->suite = vc_find_suite(in->at, strcspn(in->at, "/"));
  return in->task->suite && skip_word(in, in->task->suite->name);
}

static bool read_seed(reader *in) {
  int64_t seed = 0;
  bool read = read_int(in, 0, INT64_MAX, &seed);
  in->task->seed = (uint64_t)seed;
  return read;
}

static bool read_field(reader *in) {
  static const struct {
    const char *start;
    bool (*read)(reader *in);
  } fields[] = {
      {"x", read_input},         {"@", read_attribute},     {"in=", read_in_dims},
      {"b=", read_sizes},        {"out=", read_out_dims},   {"chunk=", read_chunk},
      {"layout=", read_layouts}, {"copies=", read_copies},  {"rows=", read_rows},
      {"poison=", read_poison},  {"others=", read_masking}, {"suite=", read_suite},
      {"seed=", read_seed},      {"shared=", read_shared},  {"values=", read_special},
      {"mode=", read_mode},
  };
  const struct {
    const char *word;
    bool *flag;
  } switches[] = {
      {"whole", &in->batch->whole_numbers},
      {"ref", &in->batch->on_reference},
      {"negative", &in->arrangement->from_end},
      {"heap", &in->arrangement->watch_heap},
      {"no-fallback", &in->task->no_fallback},
      {"traced", &in->batch->is_traced},
      {"unreached", &in->arrangement->marks_unreached},
  };
  for (int i = 0; i < VC_LENGTH(fields); i++)
    if (skip(in, fields[i].start))
      return fields[i].read(in);
  for (int i = 0; i < VC_LENGTH(switches); i++)
    if (skip_word(in, switches[i].word))
      return *switches[i].flag = true;
  return false;
}

static const char *problem_with(const vc_case *parsed) {
  const vc_batch *batch = &parsed->batch;
  if (batch->level_count == 0 || batch->sizes[0] < 0 || batch->sizes[batch->level_count - 1] < 0)
    return "it needs in= and b=, for as many levels";
  double lanes = 1;
  for (int level = 0; level < batch->level_count; level++)
    lanes *= (double)vc_larger(batch->sizes[level], 1);
  if (lanes > MOST_LANES ||
      vc_largest_lane(batch->sample) > MOST_ELEMENTS / vc_larger(vc_lane_total(batch), 1))
    return "it has too many elements: the limits are 2^24 lanes, and 2^28 elements in an input";
  for (int i = 0; i < vc_count_bundles(batch->sample); i++)
    for (int level = 0; level < batch->level_count; level++)
      if (vc_in_set(batch->batched[level], i) &&
          parsed->arrangement.bundles[i].positions[level] >= vc_position_choices(batch, level, i))
        return "an in-dim is out of range";
  if (batch->poison.kind &&
      !vc_poison_suits(batch->poison.kind, &batch->sample->inputs[batch->poison.input]))
    return "that poison does not suit that input";
  if (batch->shared && !vc_can_share(batch))
    return "those inputs cannot share their memory";
  return NULL;
}

static bool read_unit(reader *in, vc_unit *unit, vc_sample *original, vc_error *error) {
  const vc_subject *subject = in->task->subject;
  int64_t index;
  *unit = (vc_unit){.task = in->task};
  const char *dtype = skip(in, "/") ? in->at : "";
  if (*dtype && !read_dtype(in, &unit->dtype))
    return vc_error_set(error, VC_ERROR_ARGUMENT,
                        "'%.*s' is no dtype; it should begin like %s/f32/s0/",
                        (int)vc_smaller(in->at - dtype, 100), dtype, subject->name);
  if (!skip(in, "/s") || !read_int(in, 0, INT_MAX, &index) || !at_field_end(in))
    return vc_error_set(error, VC_ERROR_ARGUMENT, "it should begin like %s/f32/s0/", subject->name);
  unit->sample = (int)index;
  error->kind = VC_OK;
  if (index < subject->sample_count && vc_dtype_in(unit->dtype, subject->dtypes) &&
      vc_describe_sample(subject, unit->sample, unit->dtype, original, error))
    return true;
  return !error->kind && vc_error_set(error, VC_ERROR_ARGUMENT, "%s has no sample %d in %s",
                                      subject->name, unit->sample, vc_dtype_name(unit->dtype));
}

static bool read_case(reader *in, vc_unit *unit, vc_sample *original, vc_case *parsed,
                      vc_error *error) {
  *original = (vc_sample){0};
  if (!read_unit(in, unit, original, error))
    return false;
  in->sample = vc_sample_copy(in->space, original);
  in->sample->error = strstr(in->at, "/x") || strstr(in->at, "/@") ? NULL : original->error;
  *parsed = (vc_case){.batch = {.sample = in->sample, .sizes = {-1, -1, -1}}};
  while (skip(in, "/")) {
    const char *field = in->at;
    if (!read_field(in) || !at_field_end(in))
      return vc_error_set(error, VC_ERROR_ARGUMENT, "'%.*s' is no field that fits this sample",
                          (int)vc_smaller((int64_t)strcspn(field, "/"), 100), field);
  }
  const char *problem = problem_with(parsed);
  return !problem || vc_error_set(error, VC_ERROR_ARGUMENT, "%s", problem);
}

bool vc_parse_case_id(const char *id, vc_workspace *space, vc_task *task, vc_unit *unit,
                      vc_sample *original, vc_case *parsed, vc_error *error) {
  task->suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE];
  task->seed = VC_DEFAULT_SEED;
  reader in = {.at = id + vc_case_id_name_length(id),
               .space = space,
               .task = task,
               .batch = &parsed->batch,
               .arrangement = &parsed->arrangement};
  return read_case(&in, unit, original, parsed, error) ||
         vc_error_set(error, error->kind, "bad case id: %s", error->message);
}
