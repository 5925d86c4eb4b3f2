/* The module's functions that read what earlier runs have left, and run no case.
 * vmapcheck/_engine.pyi describes them. */
#ifndef VC_PYTHON_STORED_H
#define VC_PYTHON_STORED_H

#include <Python.h>

PyObject *vc_python_read_expectations(PyObject *module, PyObject *args);
PyObject *vc_python_require_writable(PyObject *module, PyObject *reporting);
PyObject *vc_python_merge(PyObject *module, PyObject *args);
PyObject *vc_python_plots(PyObject *module, PyObject *args);
PyObject *vc_python_suggest(PyObject *module, PyObject *args);

#endif
