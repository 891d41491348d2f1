# setup.py adds this to the installed `_shim.py`, with `_EXTENTS`: where each table lies, already evaluated, in
# `tables.marshal`. The tables enter `sys.modules` at once and are unpacked on first use, so a compile neither looks
# for their files nor runs them.
import marshal
import os
import sys

_PATH = os.path.join(os.path.dirname(__file__), "tables.marshal")
_Module = type(sys)
_attributes = vars(_Module)["__dict__"].__get__


class _Constants(_Module):
    """A class of numbers, kept as ` name=number` text: a compile asks for a few of the thousands."""

    def __getattr__(self, name):
        text = _attributes(self)["__text__"]
        start = text.find(f" {name}=")
        if start < 0:
            raise AttributeError(f"type object '{self.__name__}' has no attribute '{name}'")
        return _attributes(self).setdefault(name, int(text[start + len(name) + 2 : text.find(" ", start + 1)]))

    @property
    def __dict__(self):
        return {name: int(number) for name, number in (pair.split("=") for pair in self.__text__.split())}


class _Table(_Module):
    """Turns into a plain module when it is first looked into."""

    def __getattr__(self, name):
        self.__dict__  # noqa: B018
        return getattr(self, name)

    @property
    def __dict__(self):
        attributes = _attributes(self)
        start, size = _EXTENTS[self.__name__]  # noqa: F821
        with open(_PATH, "rb", buffering=0) as file:
            file.seek(start)
            values, classes = marshal.loads(file.read(size))
        for name, text in classes.items():
            values[name] = _Constants(name)
            values[name].__text__ = text
        attributes.update(values | attributes)  # another thread may have come first
        self.__class__ = _Module
        return attributes


for _name in _EXTENTS:  # noqa: F821
    sys.modules.setdefault(_name, _Table(_name))
