#include "verify/expect/dtype_names.h"

#include <string.h>

#include "base/common.h"
#include "base/dtype.h"

/* The first for each dtype is PyTorch's own. */
static const struct {
  const char *name;
  vc_dtype dtype;
} synonyms[] = {
    {"int8", VC_I8},       {"int16", VC_I16},       {"int32", VC_I32},   {"int64", VC_I64},
    {"uint8", VC_U8},      {"uint16", VC_U16},      {"uint32", VC_U32},  {"uint64", VC_U64},
    {"float16", VC_F16},   {"bfloat16", VC_BF16},   {"float32", VC_F32}, {"float64", VC_F64},
    {"complex64", VC_C64}, {"complex128", VC_C128}, {"short", VC_I16},   {"int", VC_I32},
    {"long", VC_I64},      {"half", VC_F16},        {"float", VC_F32},   {"double", VC_F64},
    {"cfloat", VC_C64},    {"cdouble", VC_C128},
};

static const char *const foreign[] = {
    "complex32",      "float8_e4m3fn",    "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz",
    "float8_e8m0fnu", "float4_e2m1fn_x2", "qint8",           "quint8",      "qint32",
    "quint4x2",       "quint2x4",         "bcomplex32"};

vc_dtypes vc_dtype_named(const char *name) {
  if (strncmp(name, "torch.", strlen("torch.")) == 0)
    name += strlen("torch.");
  vc_dtype dtype;
  if (vc_dtype_from_name(name, strlen(name), &dtype))
    return VC_DTYPE_BIT(dtype);
  for (int i = 0; i < VC_LENGTH(synonyms); i++)
    if (strcmp(name, synonyms[i].name) == 0)
      return VC_DTYPE_BIT(synonyms[i].dtype);
  for (int i = 0; i < VC_LENGTH(foreign); i++)
    if (strcmp(name, foreign[i]) == 0)
      return VC_DTYPE_BIT(VC_DTYPE_COUNT + i);
  return 0;
}

const char *vc_take_dtype_name(vc_dtypes *dtypes) {
  for (int bit = 0; bit < VC_DTYPE_COUNT + VC_LENGTH(foreign); bit++) {
    if (*dtypes & VC_DTYPE_BIT(bit)) {
      *dtypes &= ~VC_DTYPE_BIT(bit);
      return bit < VC_DTYPE_COUNT ? vc_dtype_name((vc_dtype)bit) : foreign[bit - VC_DTYPE_COUNT];
    }
  }
  return NULL;
}

const char *vc_torch_dtype_name(const char *name) {
  for (int i = 0; i < VC_LENGTH(synonyms); i++)
    if (strcmp(name, vc_dtype_name(synonyms[i].dtype)) == 0)
      return synonyms[i].name;
  return name;
}
