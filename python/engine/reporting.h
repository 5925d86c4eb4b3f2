/* What is asked of a run's results, and the answer: the part that running and merging share.
 * vmapcheck/_engine.pyi describes the records. All of these give NULL or false with an exception
 * set. */
#ifndef VC_PYTHON_REPORTING_H
#define VC_PYTHON_REPORTING_H

#include <Python.h>

#include "base/text_stream.h"
#include "verify/runner/files.h"
#include "verify/runner/runner.h"

/* It starts as all zeros, stays where it is, and is to be closed. */
typedef struct {
  vc_runner runner;
  vc_file_list files;
  vc_text_stream stored; /* the results, if they are to be kept in memory */
} vc_python_runner;

/* Adds the exception InputError to the module. */
bool vc_add_input_error(PyObject *module);
/* Raises that, or OSError for a lack of files or memory, unless an exception is set already. */
bool vc_raise(const vc_error *error);

/* For "O&": None or bytes, as a `const char *` that is borrowed. */
int vc_read_optional_bytes(PyObject *object, void *text);
/* A tuple of bytes, as a list that ends in NULL. The texts are borrowed. */
const char *const *vc_read_words(PyObject *words, vc_arena *memory);

/* Opens the runner with the options and a Reporting. One that only `serves` writes nothing. */
bool vc_open_python_runner(vc_python_runner *self, vc_runner_options options, PyObject *reporting,
                           bool serves);
void vc_close_python_runner(vc_python_runner *self);

/* Writes the reports, and gives a Conclusion. It takes over `text`, which is NULL for the runner's.
 */
PyObject *vc_python_conclusion(vc_python_runner *self, char *text);

/* Bytes of a string that it takes over, or None for NULL if that `is_optional`. */
PyObject *vc_take_text(char *text, bool is_optional);

#endif
