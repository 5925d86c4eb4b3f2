#include "process.h"

#include "verify/workers/process.h"

PyObject *vc_python_stop_process(PyObject *module, PyObject *args) {
  vc_process process = {0};
  if (!PyArg_ParseTuple(args, "i", &process.pid))
    return NULL;
  /* To kill, these numbers mean this process's own group, or every process. */
  if (process.pid <= 1)
    return PyErr_Format(PyExc_ValueError, "%d is not the id of a child process", process.pid);
  vc_death death = vc_stop_process(&process);
  return PyUnicode_DecodeLocale(death.cause, "surrogateescape");
}
