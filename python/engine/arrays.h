/* The engine's values as Python objects, and back. vmapcheck/_engine.pyi describes
 * the records. All of these give NULL or false with an exception set. */
#ifndef VC_PYTHON_ARRAYS_H
#define VC_PYTHON_ARRAYS_H

#include <Python.h>

#include "verify/case/subject.h"

/* Reads the fields of a dict, as PyArg_ParseTupleAndKeywords reads keywords. */
bool vc_read_fields(PyObject *record, const char *format, char **names, ...);
#define VC_NAMES(...) ((char *[]){__VA_ARGS__, NULL})

typedef PyObject *vc_item_maker(const void *items, int index);
PyObject *vc_tuple_of(vc_item_maker *make_item, const void *items, int count);
PyObject *vc_tuple_of_ints(vc_ints ints);

/* An Array, which lends the array's memory, and a tuple of them. */
PyObject *vc_lend_array(const vc_array *array);
PyObject *vc_lend_arrays(const vc_array *arrays, int count);

/* The same for copies between guards, whose memory is Python's own and so may be kept. */
PyObject *vc_copy_arrays(const vc_array *arrays, int count);

/* Gives the arrays what was written to those copies. True if a guard was written to. */
bool vc_write_back(const vc_array *arrays, PyObject *copies);

/* A tuple of Level. */
PyObject *vc_levels_of(const vc_subject_call *call);

bool vc_read_dtype(const char *name, vc_dtype *dtype);

/* From an Input and from an Output, whose name and memory stay borrowed. */
bool vc_read_input(PyObject *record, vc_input *input);
bool vc_read_output(PyObject *record, vc_output *output);

#endif
