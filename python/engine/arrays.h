/* The engine's arrays and levels as Python objects, and back. vmapcheck/_host.py, _case.py and
 * _subject.py say what each tuple holds. All give NULL or false with an exception set. */
#ifndef VC_PYTHON_ARRAYS_H
#define VC_PYTHON_ARRAYS_H

#include <Python.h>

#include "verify/case/subject.h"

/* An ArraySpec, which lends the array's memory, and a tuple of them. */
PyObject *vc_array_spec(const vc_array *array);
PyObject *vc_array_specs(const vc_array *arrays, int count);

/* A tuple of Level. */
PyObject *vc_level_specs(const vc_subject_call *run);

/* From an InputSpec, whose name stays borrowed, and from an OutputSpec. */
bool vc_read_input_spec(PyObject *spec, vc_input *input);
bool vc_read_output_spec(PyObject *spec, vc_output *output);

#endif
