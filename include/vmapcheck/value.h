/* The values that ops take as arguments. Lists and text are borrowed, never owned. */
#ifndef VMAPCHECK_VALUE_H
#define VMAPCHECK_VALUE_H

#include "api.h"

typedef struct vc_tensor vc_tensor;

typedef struct {
  const int64_t *items;
  int count;
} vc_ints;

typedef struct {
  vc_tensor *const *items;
  int count;
} vc_tensors;

/* Literal lists, which last to the end of the enclosing block: VC_INTS(2, 3), VC_TENSORS(a, b). */
#define VC_LIST(type, ...)                                                                         \
  (type[]){__VA_ARGS__}, (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define VC_INTS(...) ((vc_ints){VC_LIST(const int64_t, __VA_ARGS__)})
#define VC_NO_INTS ((vc_ints){NULL, 0})
#define VC_TENSORS(...) ((vc_tensors){VC_LIST(vc_tensor *const, __VA_ARGS__)})

typedef enum {
  VC_VALUE_NONE,
  VC_VALUE_BOOL,
  VC_VALUE_INT, /* also an Axis, a SymInt or a ScalarType */
  VC_VALUE_REAL,
  VC_VALUE_INTS,
  VC_VALUE_TEXT,
  VC_VALUE_TENSOR,
  VC_VALUE_TENSORS,
} vc_value_kind;

typedef struct {
  vc_value_kind kind;
  union {
    int64_t integer; /* a bool is 0 or 1 */
    double real;
    vc_ints ints;
    const char *text;
    vc_tensor *tensor;
    vc_tensors tensors;
  };
} vc_value;

/* A bool, an int or a real: a schema's Scalar. Which one it is matters to promotion. */
typedef vc_value vc_scalar;

static inline vc_value vc_none(void) {
  vc_value value = {VC_VALUE_NONE, {0}};
  return value;
}

static inline vc_scalar vc_bool(bool flag) {
  vc_value value = {VC_VALUE_BOOL, {flag}};
  return value;
}

static inline vc_scalar vc_int(int64_t integer) {
  vc_value value = {VC_VALUE_INT, {integer}};
  return value;
}

static inline vc_scalar vc_real(double real) {
  vc_value value = {VC_VALUE_REAL, {0}};
  value.real = real;
  return value;
}

static inline vc_value vc_int_list(vc_ints ints) {
  vc_value value = {VC_VALUE_INTS, {0}};
  value.ints = ints;
  return value;
}

/* NULL gives None. */
static inline vc_value vc_text(const char *text) {
  vc_value value = {text ? VC_VALUE_TEXT : VC_VALUE_NONE, {0}};
  value.text = text;
  return value;
}

/* NULL gives None. */
static inline vc_value vc_operand(vc_tensor *tensor) {
  vc_value value = {tensor ? VC_VALUE_TENSOR : VC_VALUE_NONE, {0}};
  value.tensor = tensor;
  return value;
}

static inline vc_value vc_operand_list(vc_tensors tensors) {
  vc_value value = {VC_VALUE_TENSORS, {0}};
  value.tensors = tensors;
  return value;
}

#endif
