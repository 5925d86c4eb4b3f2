/* The loop of each formula for VC_TYPE. WRAPPING_ELEMENT is the type of that size whose overflow is
 * defined, and WITH_FLOATS tells whether VC_TYPE is a float. */

#define UNALIGNED VC_TYPED(unaligned)
#define WRAPPING VC_TYPED(wrapping)

typedef ELEMENT UNALIGNED __attribute__((vector_size(VC_VECTOR_BYTES), aligned(1), may_alias));
typedef WRAPPING_ELEMENT WRAPPING __attribute__((vector_size(VC_VECTOR_BYTES)));

/* The words of formulas.inc. */
#define WRAP(a, operator, b) ((VECTOR)((WRAPPING)(a) operator(WRAPPING)(b)))
#define NEGATE(a) ((VECTOR)(-(WRAPPING)(a)))
#define CHOOSE(mask, yes, no) BLEND((MASK)(mask), yes, no)
#define TRUTH(mask) CHOOSE(mask, SPLAT(1), SPLAT(0))
#define GREATER(a, b) CHOOSE(((a) < (b)) | IS_NAN(b), b, a)
#define ANY(mask) (vc_mask_bytes((vc_mask_i32)(mask)) != 0)
#define CALL(function, ...) VC_TYPED(vc_##function)(__VA_ARGS__)
#if WITH_FLOATS
#define MAGNITUDE(a) ((VECTOR)((MASK)(a) & ~(MASK)SPLAT(-0.0F)))
#define IS_NAN(a) ((a) != (a))
#else
#define MAGNITUDE(a) CHOOSE((a) < 0, NEGATE(a), a)
#define IS_NAN(a) 0
#endif

#include "ops/kernels/formula_parts.inc"

#define READ(input, offset) (*(const UNALIGNED *)((input).data + ((offset) & (input).offset_mask)))
#define FETCH(operand, offset) __builtin_prefetch((operand).data + (offset) + (operand).ahead)
#define NEXT_ROW(operand) ((operand).data += (operand).row_step)

/* Offsets count the bytes of ELEMENTs, so a bool's place is found by dividing. */
#define BOOLS VC_TYPED(bools)
#define BOOLS_AT(operand, offset) ((BOOLS *)((operand).data + (uint64_t)(offset) / sizeof(ELEMENT)))
typedef int8_t BOOLS
    __attribute__((vector_size(VC_VECTOR_BYTES / sizeof(ELEMENT)), aligned(1), may_alias));

/* The compiler drops the inputs that a step does not use. */
#define LOOP(name, step)                                                                           \
  static void VC_TYPED(name)(const vector_rows *operands, int64_t bytes, int64_t rows) {           \
    vector_rows out = operands[0], first = operands[1], second = operands[2], third = operands[3]; \
    do {                                                                                           \
      int64_t offset = 0;                                                                          \
      do {                                                                                         \
        __attribute__((unused)) VECTOR b = READ(second, offset), c = READ(third, offset);          \
        step;                                                                                      \
      } while ((offset += VC_VECTOR_BYTES) < bytes);                                               \
      NEXT_ROW(out), NEXT_ROW(first), NEXT_ROW(second), NEXT_ROW(third);                           \
    } while (--rows > 0);                                                                          \
  }
#define TAKE_FIRST                                                                                 \
  VECTOR a = READ(first, offset);                                                                  \
  FETCH(first, offset &first.offset_mask)
#define GIVE(expression)                                                                           \
  FETCH(out, offset);                                                                              \
  *(UNALIGNED *)(out.data + offset) = (expression)

#define FORMULA(name, expression) LOOP(name##_loop, TAKE_FIRST; GIVE(expression))
#include "ops/kernels/formulas.inc"
#undef FORMULA

#define COMPARISON(name, holds)                                                                    \
  LOOP(name##_to_bools, TAKE_FIRST; *BOOLS_AT(out, offset) = -__builtin_convertvector(holds, BOOLS))
#include "ops/kernels/comparisons.inc"
#undef COMPARISON

LOOP(where_bools, GIVE(CHOOSE((MASK)vc_widen_bytes(BOOLS_AT(first, offset &first.offset_mask),
                                                   sizeof(ELEMENT)) != 0,
                              b, c)))

/* Those for a vc_loop that has bools come second. */
static vectors_fn *const VC_TYPED(loops)[VC_FORMULA_COUNT][2] = {
#define FORMULA(name, expression) [VC_FORMULA_##name][0] = VC_TYPED(name##_loop),
#include "ops/kernels/formulas.inc"
#undef FORMULA
#define COMPARISON(name, holds) [VC_FORMULA_##name][1] = VC_TYPED(name##_to_bools),
#include "ops/kernels/comparisons.inc"
#undef COMPARISON
    [VC_FORMULA_where][1] = VC_TYPED(where_bools),
};

#undef IS_NAN
#undef MAGNITUDE
#undef WRAPPING_ELEMENT
#undef VC_TYPE
