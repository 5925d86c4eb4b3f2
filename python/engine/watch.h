/* Seeing whether a call has changed any of the function's state. It is asked after every call, and
 * Python would take longer over it than many a call does. */
#ifndef VC_PYTHON_WATCH_H
#define VC_PYTHON_WATCH_H

#include <Python.h>

/* Each is the function of that name in _engine.pyi. */
PyObject *vc_python_contents_of(PyObject *module, PyObject *sources);
PyObject *vc_python_still_hold(PyObject *module, PyObject *args);
PyObject *vc_python_same_bytes(PyObject *module, PyObject *args);

#endif
