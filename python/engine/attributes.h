/* A sample's attributes, as they cross to Python and back. Each value is None, a bool, an int, a
 * float, a str or a tuple of ints. */
#ifndef VC_PYTHON_ATTRIBUTES_H
#define VC_PYTHON_ATTRIBUTES_H

#include <Python.h>

#include "base/arena.h"
#include "verify/case/sample.h"

/* From a list of dicts, which the attributes point into, as they do into the arena. */
bool vc_read_attributes(PyObject *records, vc_arena *arena, vc_sample *sample);

/* A tuple of the attributes' values, or None unless the sample is a variation of its example. */
PyObject *vc_variation_record(const vc_sample *sample);

#endif
