/* The engine's control of processes, for a worker that Python itself starts and talks to. */
#ifndef VC_PYTHON_PROCESS_H
#define VC_PYTHON_PROCESS_H

#include <Python.h>

/* _engine.stop_process. */
PyObject *vc_python_stop_process(PyObject *module, PyObject *args);

#endif
