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

/* Literal lists: VC_INTS(2, 3), VC_TENSORS(a, b). In C they last to the end of the enclosing block.
 * In C++ they last to the end of the statement, which suits an argument; to keep one, declare it
 * `auto`, and never as a vc_ints or vc_tensors. */
#ifdef __cplusplus
extern "C++" {
template <class List, class Item, int length> struct vc_private_list {
  static constexpr int count = length;
  Item items[length];
  operator List() const { return {items, count}; }
};
template <class List, class Item, class... Given>
vc_private_list<List, Item, sizeof...(Given)> vc_private_list_of(Given... given) {
  return {{static_cast<Item>(given)...}};
}
}
#define VC_INTS(...) (vc_private_list_of<vc_ints, int64_t>(__VA_ARGS__))
#define VC_NO_INTS (vc_ints{nullptr, 0})
#define VC_TENSORS(...) (vc_private_list_of<vc_tensors, vc_tensor *>(__VA_ARGS__))
#define VC_PRIVATE_COUNTED(type, ...)                                                              \
  (vc_private_list_of<bool, type>(__VA_ARGS__).items),                                             \
      (decltype(vc_private_list_of<bool, type>(__VA_ARGS__))::count)
#else
#define VC_INTS(...) ((vc_ints){VC_PRIVATE_COUNTED(int64_t, __VA_ARGS__)})
#define VC_NO_INTS ((vc_ints){NULL, 0})
#define VC_TENSORS(...) ((vc_tensors){VC_PRIVATE_COUNTED(vc_tensor *, __VA_ARGS__)})
#define VC_PRIVATE_COUNTED(type, ...)                                                              \
  (type const[]){__VA_ARGS__}, (int)(sizeof((type const[]){__VA_ARGS__}) / sizeof(type))
#endif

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
