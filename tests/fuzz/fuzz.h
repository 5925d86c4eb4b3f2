/* What the targets share. A target reads one input, and aborts if a property does not hold. */
#ifndef VC_TESTS_FUZZ_FUZZ_H
#define VC_TESTS_FUZZ_FUZZ_H

#include <stdio.h>

#include <jansson.h>

#include "base/text_file.h"
#include "verify/expect/proposals.h"

typedef struct {
  const char *bytes;
  size_t size;
  char *text; /* a copy up to the first zero byte, in a block of just that size */
} fuzz_input;

typedef void fuzz_target(fuzz_input input);

fuzz_target fuzz_allow_list, fuzz_case_id, fuzz_expectations, fuzz_json_reports, fuzz_npy,
    fuzz_program, fuzz_pytest_log, fuzz_results, fuzz_sample, fuzz_schema, fuzz_selection,
    fuzz_test_file, fuzz_text_file;

/* Any day would do, as long as it is always the same. */
enum { FUZZ_TODAY = 20270301 };

/* Inputs */

/* Ends `text` at its first line of "---", and gives what follows that; "" if there is none. */
char *split_off_part(char *text);

/* The lines of `text`, which are edited as they are read. It is not to be freed. */
static inline vc_text_file lines_of(char *text) {
  return (vc_text_file){.name = "input", .text = text, .rest = text};
}

/* The path of a file in memory that holds the bytes, until the next call. */
const char *file_holding(const char *bytes, size_t size);

/* The one context of the process, with no error in it. Making one costs as much as many inputs. */
struct vc_ctx *shared_context(void);

/* Outputs */

typedef struct {
  FILE *stream;
  char *text;
  size_t size;
} capture;

FILE *start_capture(capture *output);
/* The text is the caller's to free. */
char *end_capture(capture *output);

/* Properties */

_Noreturn void violated(const char *format, ...) VC_PRINTF(1, 2);

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : violated("%s:%d: %s", __FILE__, __LINE__, #condition))

void require_same_text(const char *first, const char *second);

/* Gives `succeeded`. If that is false, the error must have a kind and a message, and must not blame
 * a lack of memory. It must have been zeroed before the call. */
bool accepted(bool succeeded, const vc_error *error);

/* Ends and frees a report, which must be UTF-8 in which only line ends and tabs are controls. */
void require_printable(capture *output);
/* Gives the document as it is printed, for the caller to free. It must exist, and is released. */
char *require_json(json_t *document);

/* Settles and frees them. What `suggest` prints of them must read back as their expectations. */
void require_sound_proposals(vc_proposals *proposals);

#endif
