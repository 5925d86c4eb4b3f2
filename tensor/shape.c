/* Arithmetic on shapes and dtypes: edited lists, broadcasting and promotion. */
#include <vmapcheck/tensor.h>

#include "base/text.h"

/* `list`, with `removed` items at `position` giving way to `added`. */
static vc_ints splice(vc_ctx *c, vc_ints list, int position, int removed, vc_ints added) {
  if (position < 0 || position > list.count - removed) {
    vc_fail(c, VC_ERROR_ARGUMENT, "position %d is out of range for the list %s", position,
            vc_spell_ints(list).text);
    return VC_NO_INTS;
  }
  int64_t *items = vc_scratch(c, list.count - removed + added.count, sizeof *items);
  if (!items)
    return VC_NO_INTS;
  int count = 0;
  for (int i = 0; i < position; i++)
    items[count++] = list.items[i];
  for (int i = 0; i < added.count; i++)
    items[count++] = added.items[i];
  for (int i = position + removed; i < list.count; i++)
    items[count++] = list.items[i];
  return (vc_ints){items, count};
}

vc_ints vc_ints_insert(vc_ctx *c, vc_ints list, int position, int64_t item) {
  return splice(c, list, position, 0, VC_INTS(item));
}

vc_ints vc_ints_remove(vc_ctx *c, vc_ints list, int position) {
  return splice(c, list, position, 1, VC_NO_INTS);
}

vc_ints vc_ints_replace(vc_ctx *c, vc_ints list, int position, int64_t item) {
  return splice(c, list, position, 1, VC_INTS(item));
}

vc_ints vc_broadcast_shapes(vc_ctx *c, vc_ints a, vc_ints b) {
  int rank = a.count > b.count ? a.count : b.count;
  int64_t *shape = vc_scratch(c, rank, sizeof *shape);
  if (!shape)
    return VC_NO_INTS;
  for (int from_end = 1; from_end <= rank; from_end++) {
    int64_t left = from_end <= a.count ? a.items[a.count - from_end] : 1;
    int64_t right = from_end <= b.count ? b.items[b.count - from_end] : 1;
    if (left != right && left != 1 && right != 1) {
      vc_fail(c, VC_ERROR_ARGUMENT, "the shapes %s and %s do not broadcast at axis %d",
              vc_spell_ints(a).text, vc_spell_ints(b).text, -from_end);
      return VC_NO_INTS;
    }
    shape[rank - from_end] = left == 1 ? right : left;
  }
  return (vc_ints){shape, rank};
}

vc_dtype vc_promote(vc_dtype a, vc_dtype b) { return a > b ? a : b; }

vc_dtype vc_promote_scalar(vc_dtype dtype, vc_scalar scalar) {
  if (scalar.kind == VC_VALUE_REAL)
    return vc_promote(dtype, VC_F32);
  return scalar.kind == VC_VALUE_INT && dtype == VC_BOOL ? VC_I64 : dtype;
}
