#include "arrays.h"

#include "base/array.h"
#include "base/guard.h"

/* The stable ABI of 3.10 has the function that takes this flag, but not the flag. */
#ifndef PyBUF_WRITE
#define PyBUF_WRITE 0x200
#endif

typedef PyObject *item_fn(const void *items, int index);

static PyObject *tuple_of(item_fn *make_item, const void *items, int count) {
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

static PyObject *dim_item(const void *items, int index) {
  int dim = ((const int *)items)[index];
  return dim == VC_UNBATCHED ? Py_NewRef(Py_None) : PyLong_FromLong(dim);
}

PyObject *vc_array_spec(const vc_array *array) {
  vc_span span = vc_array_span(array);
  long long size = (long long)vc_dtype_size(array->dtype);
  return Py_BuildValue(
      "NiNNLL", PyMemoryView_FromMemory((char *)span.begin, span.end - span.begin, PyBUF_WRITE),
      (int)array->dtype, tuple_of(extent_item, array->shape, array->rank),
      tuple_of(extent_item, array->strides, array->rank),
      ((const char *)array->data - span.begin) / size,
      (long long)((uintptr_t)span.begin % VC_GUARD_BYTES) / size);
}

static PyObject *array_item(const void *items, int index) {
  return vc_array_spec((const vc_array *)items + index);
}

PyObject *vc_array_specs(const vc_array *arrays, int count) {
  return tuple_of(array_item, arrays, count);
}

static PyObject *level_item(const void *items, int index) {
  const vc_subject_call *run = items;
  const vc_batching *level = &run->levels[index];
  return Py_BuildValue(
      "LNNN", (long long)level->size, tuple_of(dim_item, level->in_dims, run->sample->input_count),
      run->output_count ? tuple_of(dim_item, level->out_dims, run->output_count)
                        : Py_NewRef(Py_None),
      level->chunk_size ? PyLong_FromLongLong(level->chunk_size) : Py_NewRef(Py_None));
}

PyObject *vc_level_specs(const vc_subject_call *run) {
  return tuple_of(level_item, run, run->level_count);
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

static bool read_dtype(int number, vc_dtype *dtype) {
  if (number < 0 || number >= VC_DTYPE_COUNT)
    PyErr_Format(PyExc_ValueError, "%d is no dtype", number);
  *dtype = (vc_dtype)number;
  return !PyErr_Occurred();
}

bool vc_read_input_spec(PyObject *spec, vc_input *input) {
  *input = (vc_input){.fixed_dtype = true};
  vc_domain *domain = &input->domain;
  PyObject *shape;
  int dtype;
  long long extent;
  int flags[3];
  if (!PyArg_ParseTuple(spec, "siiO(IddL)ppp", &input->name, &input->argument, &dtype, &shape,
                        &domain->words, &domain->low, &domain->high, &extent, &flags[0], &flags[1],
                        &flags[2]))
    return false;
  domain->extent = extent;
  input->never_batched = flags[0];
  input->never_poisoned = flags[1];
  input->written = flags[2];
  input->rank = read_extents(shape, input->shape);
  return read_dtype(dtype, &input->dtype);
}

bool vc_read_output_spec(PyObject *spec, vc_output *output) {
  *output = (vc_output){0};
  vc_array *array = &output->array;
  PyObject *address;
  PyObject *shape;
  PyObject *strides;
  int dtype;
  if (!PyArg_ParseTuple(spec, "OiOOii", &address, &dtype, &shape, &strides, &output->alias,
                        &output->promised_alias))
    return false;
  array->data = PyLong_AsVoidPtr(address);
  array->rank = read_extents(shape, array->shape);
  if (read_extents(strides, array->strides) < 0 || !read_dtype(dtype, &array->dtype))
    return false;
  for (int axis = 0; axis < array->rank; axis++)
    array->strides[axis] /= (int64_t)vc_dtype_size(array->dtype);
  return true;
}
