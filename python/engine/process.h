/* The engine's control of processes, for a worker that Python itself starts and talks to. */
#ifndef VC_PYTHON_PROCESS_H
#define VC_PYTHON_PROCESS_H

#include <Python.h>

enum { VC_PYTHON_MEMORY_MIB = 8 << 10 };

/* Each is the function of that name in _engine.pyi. */
PyObject *vc_python_fingerprints(PyObject *module, PyObject *args);
PyObject *vc_python_memory(PyObject *module, PyObject *unused);
PyObject *vc_python_memory_file(PyObject *module, PyObject *unused);
PyObject *vc_python_limit_passed(PyObject *module, PyObject *args);
PyObject *vc_python_usable_cores(PyObject *module, PyObject *unused);
PyObject *vc_python_unbound_cores(PyObject *module, PyObject *unused);
PyObject *vc_python_unbind_from_place(PyObject *module, PyObject *unused);

#endif
