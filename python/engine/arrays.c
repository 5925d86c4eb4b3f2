#include "arrays.h"

#include <string.h>

#include "base/array.h"
#include "base/dtype.h"
#include "base/guard.h"

/* The stable ABI of 3.10 has the function that takes this flag, but not the flag. */
#ifndef PyBUF_WRITE
#define PyBUF_WRITE 0x200
#endif

bool vc_read_fields(PyObject *record, const char *format, char **names, ...) {
  PyObject *no_arguments = PyTuple_New(0);
  va_list fields;
  va_start(fields, names);
  bool is_read = PyArg_VaParseTupleAndKeywords(no_arguments, record, format, names, fields);
  va_end(fields);
  Py_XDECREF(no_arguments);
  return is_read;
}

PyObject *vc_tuple_of(vc_item_maker *make_item, const void *items, int count) {
  PyObject *tuple = PyTuple_New(count);
  for (int i = 0; tuple && i < count; i++) {
    PyObject *item = make_item(items, i);
    if (!item || PyTuple_SetItem(tuple, i, item) != 0)
      Py_CLEAR(tuple);
  }
  return tuple;
}

static PyObject *extent_item(const void *items, int index) {
  return PyLong_FromLongLong(((const int64_t *)items)[index]);
}

PyObject *vc_tuple_of_ints(vc_ints ints) {
  return vc_tuple_of(extent_item, ints.items, ints.count);
}

static PyObject *dim_item(const void *items, int index) {
  int dim = ((const int *)items)[index];
  return dim == VC_UNBATCHED ? Py_NewRef(Py_None) : PyLong_FromLong(dim);
}

/* Takes over the memory, in which the array's span comes after `front` bytes. */
static PyObject *array_in(PyObject *memory, const vc_array *array, vc_span span, long long front,
                          long long lead) {
  long long size = (long long)vc_dtype_size(array->dtype);
  return Py_BuildValue("NsNNLL", memory, vc_dtype_name(array->dtype),
                       vc_tuple_of(extent_item, array->shape, array->rank),
                       vc_tuple_of(extent_item, array->strides, array->rank),
                       (front + ((const char *)array->data - span.begin)) / size, lead / size);
}

static Py_ssize_t lead_of(vc_span span) {
  return (Py_ssize_t)((uintptr_t)span.begin % VC_GUARD_BYTES);
}

PyObject *vc_lend_array(const vc_array *array) {
  vc_span span = vc_array_span(array);
  PyObject *view = PyMemoryView_FromMemory((char *)span.begin, span.end - span.begin, PyBUF_WRITE);
  return array_in(view, array, span, 0, lead_of(span));
}

static PyObject *copy_item(const void *items, int index) {
  const vc_array *array = (const vc_array *)items + index;
  vc_span span = vc_array_span(array);
  Py_ssize_t front = VC_GUARD_BYTES + lead_of(span), size = span.end - span.begin;
  PyObject *copy = PyByteArray_FromStringAndSize(NULL, front + size + VC_GUARD_BYTES);
  if (!copy)
    return NULL;
  char *bytes = memset(PyByteArray_AsString(copy), VC_GUARD_BYTE, (size_t)front);
  memcpy(bytes + front, span.begin, (size_t)size);
  memset(bytes + front + size, VC_GUARD_BYTE, VC_GUARD_BYTES);
  return array_in(copy, array, span, front, -VC_GUARD_BYTES);
}

PyObject *vc_copy_arrays(const vc_array *arrays, int count) {
  return vc_tuple_of(copy_item, arrays, count);
}

bool vc_write_back(const vc_array *arrays, PyObject *copies) {
  bool overran = false;
  for (Py_ssize_t i = 0; i < PyTuple_Size(copies); i++) {
    vc_span span = vc_array_span(&arrays[i]);
    size_t size = (size_t)(span.end - span.begin);
    const char *start = PyByteArray_AsString(PyTuple_GetItem(PyTuple_GetItem(copies, i), 0));
    const char *copy = start + VC_GUARD_BYTES + lead_of(span);
    overran |= !vc_guard_is_intact(start) || !vc_guard_is_intact(copy - VC_GUARD_BYTES) ||
               !vc_guard_is_intact(copy + size);
    if (memcmp(copy, span.begin, size) != 0)
      memcpy((char *)span.begin, copy, size);
  }
  return overran;
}

static PyObject *array_item(const void *items, int index) {
  return vc_lend_array((const vc_array *)items + index);
}

PyObject *vc_lend_arrays(const vc_array *arrays, int count) {
  return vc_tuple_of(array_item, arrays, count);
}

/* A Sharing, or None. */
static PyObject *sharing_in(const vc_subject_call *call) {
  int count = call->level_count == 1 && !call->sample->bundle_count ? call->sample->input_count : 0;
  for (int source = 1; source < count; source++) {
    for (int view = 0; view < source; view++) {
      const vc_array *a = &call->inputs[view], *b = &call->inputs[source];
      if (a->data != b->data || vc_array_count(a) == 0)
        continue;
      bool is_same = vc_ints_equal(vc_array_shape(a), vc_array_shape(b)) &&
                     memcmp(a->strides, b->strides, (size_t)a->rank * sizeof *a->strides) == 0;
      return Py_BuildValue("iiN", view, source,
                           is_same ? Py_NewRef(Py_None)
                                   : vc_tuple_of(extent_item, a->strides, a->rank));
    }
  }
  return Py_NewRef(Py_None);
}

static PyObject *level_item(const void *items, int index) {
  const vc_subject_call *call = items;
  const vc_batching *level = &call->levels[index];
  return Py_BuildValue("LNNLNiN", (long long)level->size,
                       vc_tuple_of(dim_item, level->in_dims, call->sample->input_count),
                       vc_tuple_of(dim_item, level->out_dims, call->output_count),
                       (long long)level->chunk_size, PyBool_FromLong(level->is_loop),
                       (int)call->mode, sharing_in(call));
}

PyObject *vc_levels_of(const vc_subject_call *call) {
  return vc_tuple_of(level_item, call, call->level_count);
}

/* Gives how many there are, or -1. */
static int read_extents(PyObject *tuple, int64_t *extents) {
  Py_ssize_t count = PyTuple_Size(tuple);
  if (count > VC_MAX_RANK)
    PyErr_Format(PyExc_ValueError, "a tensor has more than %d axes", VC_MAX_RANK);
  for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
    extents[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
  return PyErr_Occurred() ? -1 : (int)count;
}

bool vc_read_dtype(const char *name, vc_dtype *dtype) {
  return vc_dtype_from_name(name, strlen(name), dtype) ||
         PyErr_Format(PyExc_ValueError, "%s is no dtype", name);
}

bool vc_read_input(PyObject *record, vc_input *input) {
  *input = (vc_input){.fixed_dtype = true};
  vc_domain *domain = &input->domain;
  const char *dtype;
  PyObject *shape;
  long long extent;
  /* A bool is one byte, which "b" fills. */
  if (!vc_read_fields(record, "sisOI(dd)Lbbbibb",
                      VC_NAMES("name", "argument", "dtype", "shape", "words", "range", "extent",
                               "never_batched", "never_poisoned", "written", "bundled_with",
                               "is_guessed", "fixed_shape"),
                      &input->name, &input->argument, &dtype, &shape, &domain->words, &domain->low,
                      &domain->high, &extent, &input->never_batched, &input->never_poisoned,
                      &input->written, &input->bundled_with, &input->is_guessed,
                      &input->fixed_shape))
    return false;
  domain->extent = extent;
  input->rank = read_extents(shape, input->shape);
  return input->rank >= 0 && vc_read_dtype(dtype, &input->dtype);
}

/* What NumPy's `__array_struct__` points to. Python 3.10's stable ABI has no buffer protocol. */
typedef struct {
  int two, rank;
  char kind;
  int item_size, flags;
  const Py_intptr_t *shape, *strides;
  void *data;
} array_interface;

static bool read_array(PyObject *object, vc_array *array) {
  static PyObject *name;
  if (!name)
    name = PyUnicode_InternFromString("__array_struct__");
  PyObject *capsule = name ? PyObject_GetAttr(object, name) : NULL;
  const array_interface *given = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
  if (given && given->rank > VC_MAX_RANK) {
    PyErr_Format(PyExc_ValueError, "a tensor has more than %d axes", VC_MAX_RANK);
  } else if (given) {
    array->data = given->data;
    array->rank = given->rank;
    for (int axis = 0; axis < given->rank; axis++) {
      array->shape[axis] = given->shape[axis];
      array->strides[axis] = given->strides[axis] / given->item_size;
    }
  }
  Py_XDECREF(capsule);
  return !PyErr_Occurred();
}

bool vc_read_output(PyObject *record, vc_output *output) {
  *output = (vc_output){0};
  PyObject *array;
  const char *dtype;
  return PyArg_ParseTuple(record, "Osii|i", &array, &dtype, &output->alias, &output->promised_alias,
                          &output->summed_like) &&
         read_array(array, &output->array) && vc_read_dtype(dtype, &output->array.dtype);
}
