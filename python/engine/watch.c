#include "watch.h"

#include <stdbool.h>
#include <string.h>

/* It goes through a list, and either fills it or compares with it. */
typedef struct {
  PyObject *list;
  Py_ssize_t place;
  bool fills;
} cursor;

/* Each of these gives false at the first difference or exception. */
static bool visit(cursor *at, PyObject *item) {
  if (at->fills)
    return PyList_Append(at->list, item) == 0;
  return at->place < PyList_Size(at->list) && PyList_GetItem(at->list, at->place++) == item;
}

static bool visit_entries(cursor *at, PyObject *dict) {
  PyObject *key, *value;
  for (Py_ssize_t place = 0; PyDict_Next(dict, &place, &key, &value);)
    if (!visit(at, key) || !visit(at, value))
      return false;
  return true;
}

static bool visit_items(cursor *at, PyObject *iterable) {
  PyObject *list = PyList_CheckExact(iterable) ? Py_NewRef(iterable) : PySequence_List(iterable);
  bool goes_on = list;
  for (Py_ssize_t i = 0; goes_on && i < PyList_Size(list); i++)
    goes_on = visit(at, PyList_GetItem(list, i));
  Py_XDECREF(list);
  return goes_on;
}

static bool visit_answer(cursor *at, PyObject *reader) {
  PyObject *answer = PyObject_CallNoArgs(reader);
  if (!answer &&
      (PyErr_ExceptionMatches(PyExc_AttributeError) || PyErr_ExceptionMatches(PyExc_ValueError))) {
    PyErr_Clear();
    return true;
  }
  bool goes_on = answer && visit(at, answer);
  Py_XDECREF(answer);
  return goes_on;
}

/* Each source follows its own contents, so that an item which moves to the next one is noticed. */
static bool visit_sources(cursor *at, PyObject *sources) {
  for (Py_ssize_t i = 0; i < PyList_Size(sources); i++) {
    PyObject *source = PyList_GetItem(sources, i);
    bool goes_on = PyDict_Check(source)       ? visit_entries(at, source)
                   : PyCallable_Check(source) ? visit_answer(at, source)
                                              : visit_items(at, source);
    if (!goes_on || !visit(at, source))
      return false;
  }
  return true;
}

PyObject *vc_python_contents_of(PyObject *module, PyObject *sources) {
  cursor at = {PyList_New(0), .fills = true};
  if (at.list && (!visit_sources(&at, sources) || PyErr_Occurred()))
    Py_CLEAR(at.list);
  return at.list;
}

PyObject *vc_python_still_hold(PyObject *module, PyObject *args) {
  cursor at = {0};
  PyObject *sources;
  if (!PyArg_ParseTuple(args, "O!O!", &PyList_Type, &sources, &PyList_Type, &at.list))
    return NULL;
  bool is_same = visit_sources(&at, sources);
  return PyErr_Occurred() ? NULL : PyBool_FromLong(is_same);
}

PyObject *vc_python_same_bytes(PyObject *module, PyObject *args) {
  PyObject *first, *second;
  Py_ssize_t count;
  if (!PyArg_ParseTuple(args, "OOn", &first, &second, &count))
    return NULL;
  const void *a = PyLong_AsVoidPtr(first), *b = PyLong_AsVoidPtr(second);
  return PyErr_Occurred() ? NULL : PyBool_FromLong(memcmp(a, b, (size_t)count) == 0);
}
