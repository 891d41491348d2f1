/* Comes before all the C that mypyc generates (see setup.py): one repair and some fast paths. */
#include <Python.h>
#include <CPy.h>

/* mypyc defers the freeing of deeply nested objects through CPython's "trashcan", which links them by their
   garbage collector header. An `acyclic` class has none, so the link would overwrite its neighbour in memory.
   The trashcan stands aside when it is given a function other than the object's own. */
#undef CPy_TRASHCAN_BEGIN
#define CPy_TRASHCAN_BEGIN(op, dealloc) Py_TRASHCAN_BEGIN(op, (PyType_IS_GC(Py_TYPE(op)) ? dealloc : NULL))

#ifndef Py_GIL_DISABLED

static inline PyObject *list_item(PyObject *list, CPyTagged index) {
    size_t at = index >> 1;
    if (unlikely(index & 1 || at >= (size_t)Py_SIZE(list))) return CPyList_GetItem(list, index);
    return Py_NewRef(((PyListObject *)list)->ob_item[at]);
}
#define CPyList_GetItem list_item
#define CPyList_GetItemShort list_item

static inline PyObject *list_item_i64(PyObject *list, int64_t index) {
    if (unlikely((uint64_t)index >= (uint64_t)Py_SIZE(list))) return CPyList_GetItemInt64(list, index);
    return Py_NewRef(((PyListObject *)list)->ob_item[index]);
}
#define CPyList_GetItemInt64 list_item_i64

static inline int list_append(PyObject *list, PyObject *item) {
    Py_ssize_t size = Py_SIZE(list);
    if (unlikely(size >= ((PyListObject *)list)->allocated)) return PyList_Append(list, item);
    ((PyListObject *)list)->ob_item[size] = Py_NewRef(item);
    Py_SET_SIZE(list, size + 1);
    return 0;
}
#define PyList_Append list_append

#endif
