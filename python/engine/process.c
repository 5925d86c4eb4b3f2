#include "process.h"

#include <string.h>
#include <sys/mman.h>

#include "base/cores.h"
#include "base/hash.h"
#include "verify/workers/process.h"

static int mix_in(PyObject *object, void *fingerprint) {
  uint64_t *bits = fingerprint;
  *bits = vc_hash_word(*bits, (uintptr_t)object);
  return 0;
}

/* It reads only the holder's own memory, which a worker can go on sharing with its template. */
static uint64_t fingerprint_of(PyObject *holder) {
  uint64_t bits = VC_EMPTY_HASH;
  if (PyDict_Check(holder)) {
    PyObject *key;
    PyObject *value;
    for (Py_ssize_t place = 0; PyDict_Next(holder, &place, &key, &value);) {
      mix_in(key, &bits);
      mix_in(value, &bits);
    }
  } else if (PyObject_GC_IsTracked(holder)) {
    void *slot = PyType_GetSlot(Py_TYPE(holder), Py_tp_traverse);
    traverseproc traverse;
    memcpy(&traverse, &slot, sizeof traverse);
    traverse(holder, mix_in, &bits);
  }
  return bits;
}

PyObject *vc_python_fingerprints(PyObject *module, PyObject *args) {
  PyObject *holders;
  if (!PyArg_ParseTuple(args, "O!", &PyList_Type, &holders))
    return NULL;
  Py_ssize_t count = PyList_Size(holders);
  PyObject *all = PyBytes_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(uint64_t));
  for (Py_ssize_t i = 0; all && i < count; i++) {
    uint64_t bits = fingerprint_of(PyList_GetItem(holders, i));
    memcpy(PyBytes_AsString(all) + i * (Py_ssize_t)sizeof bits, &bits, sizeof bits);
  }
  return all;
}

PyObject *vc_python_memory(PyObject *module, PyObject *unused) {
  return PyLong_FromLongLong(vc_process_memory(getpid()));
}

PyObject *vc_python_memory_file(PyObject *module, PyObject *unused) {
  int file = memfd_create("vmapcheck", MFD_CLOEXEC);
  return file < 0 ? PyErr_SetFromErrno(PyExc_OSError) : PyLong_FromLong(file);
}

PyObject *vc_python_limit_passed(PyObject *module, PyObject *args) {
  int pid;
  double seconds;
  double limit;
  if (!PyArg_ParseTuple(args, "idd", &pid, &seconds, &limit))
    return NULL;
  bool is_large =
      vc_process_memory(pid) - vc_process_memory(getpid()) > (int64_t)VC_PYTHON_MEMORY_MIB << 20;
  bool is_late = seconds > limit && !vc_was_held_up(seconds, vc_process_seconds(pid), limit);
  return Py_BuildValue("z", is_large ? "memory" : is_late ? "time" : NULL);
}

PyObject *vc_python_unbind_from_place(PyObject *module, PyObject *unused) {
  vc_unbind_from_place();
  Py_RETURN_NONE;
}

PyObject *vc_python_usable_cores(PyObject *module, PyObject *unused) {
  return PyLong_FromLong(vc_usable_cores());
}

PyObject *vc_python_unbound_cores(PyObject *module, PyObject *unused) {
  cpu_set_t cores = vc_unbound_cores();
  PyObject *numbers = PySet_New(NULL);
  for (int core = 0; numbers && core < CPU_SETSIZE; core++) {
    PyObject *number = CPU_ISSET(core, &cores) ? PyLong_FromLong(core) : NULL;
    if (PyErr_Occurred() || (number && PySet_Add(numbers, number) != 0))
      Py_CLEAR(numbers);
    Py_XDECREF(number);
  }
  return numbers;
}
