#include "attributes.h"

#include "arrays.h"

static void *take(vc_arena *arena, Py_ssize_t count, size_t item_size) {
  void *items = count < 0 ? NULL : vc_arena_alloc(arena, (size_t)(count + 1) * item_size);
  return items || PyErr_Occurred() ? items : PyErr_NoMemory();
}

static vc_value read_value(PyObject *object, vc_arena *arena) {
  if (object == Py_None)
    return vc_none();
  if (PyBool_Check(object))
    return vc_bool(object == Py_True);
  if (PyLong_Check(object))
    return vc_int(PyLong_AsLongLong(object));
  if (PyFloat_Check(object))
    return vc_real(PyFloat_AsDouble(object));
  if (PyUnicode_Check(object))
    return vc_text(PyUnicode_AsUTF8AndSize(object, NULL));
  int64_t *items = take(arena, PyTuple_Size(object), sizeof *items);
  vc_ints ints = {items, 0};
  for (; items && ints.count < PyTuple_Size(object); ints.count++)
    items[ints.count] = PyLong_AsLongLong(PyTuple_GetItem(object, ints.count));
  return vc_int_list(ints);
}

static bool read_attribute(PyObject *record, vc_arena *arena, vc_attribute *attribute) {
  PyObject *value, *labels, *default_value = NULL;
  *attribute = (vc_attribute){0};
  if (!vc_read_fields(record, "siiOO!|O",
                      VC_NAMES("name", "argument", "role", "value", "choices", "default"),
                      &attribute->name, &attribute->argument, &attribute->role, &value,
                      &PyTuple_Type, &labels, &default_value))
    return false;
  attribute->value = read_value(value, arena);
  attribute->has_default = default_value;
  attribute->default_value = default_value ? read_value(default_value, arena) : vc_none();
  Py_ssize_t count = PyTuple_Size(labels);
  const char **choices = count > 0 ? take(arena, count, sizeof *choices) : NULL;
  for (Py_ssize_t i = 0; choices && i <= count; i++)
    choices[i] = i < count ? PyUnicode_AsUTF8AndSize(PyTuple_GetItem(labels, i), NULL) : NULL;
  attribute->choices = choices;
  return !PyErr_Occurred();
}

bool vc_read_attributes(PyObject *records, vc_arena *arena, vc_sample *sample) {
  vc_arena_rewind(arena, (vc_arena_mark){0});
  sample->attributes = take(arena, PyList_Size(records), sizeof(vc_attribute));
  for (int i = 0; sample->attributes && i < PyList_Size(records); i++, sample->attribute_count++)
    if (!read_attribute(PyList_GetItem(records, i), arena, &sample->attributes[i]))
      return false;
  return sample->attributes;
}

static PyObject *value_item(const void *items, int index) {
  vc_value value = ((const vc_attribute *)items)[index].value;
  switch (value.kind) {
  case VC_VALUE_BOOL:
    return PyBool_FromLong((long)value.integer);
  case VC_VALUE_INT:
    return PyLong_FromLongLong(value.integer);
  case VC_VALUE_REAL:
    return PyFloat_FromDouble(value.real);
  case VC_VALUE_TEXT:
    return PyUnicode_FromString(value.text);
  case VC_VALUE_INTS:
    return vc_tuple_of_ints(value.ints);
  default:
    return Py_NewRef(Py_None);
  }
}

PyObject *vc_variation_record(const vc_sample *sample) {
  const vc_sample *example = sample->example;
  if (!example || sample->inputs == example->inputs || vc_samples_equal(sample, example))
    return Py_NewRef(Py_None);
  return vc_tuple_of(value_item, sample->attributes, sample->attribute_count);
}
