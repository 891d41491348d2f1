"""The way into the `shadewright` command. It loads the shared library with as little else as it can."""

import _frozen_importlib as bootstrap
import _frozen_importlib_external as external
import _thread
import gc
import sys

_IMPORTLIB = ("importlib", "importlib._bootstrap", "importlib.machinery")


def _lend_importlib() -> bool:
    """mypyc imports these for four names that the interpreter has anyway, and then locks each of our modules.

    That is a twentieth of a small compile, and the locks matter only while there is another thread.
    """
    if "importlib" in sys.modules:
        return False
    spare = _thread.RLock()
    stand_in = type(sys)("importlib")
    vars(stand_in).update(
        _get_module_lock=lambda name: vars(bootstrap)["_get_module_lock"](name) if _thread._count() else spare,
        _DeadlockError=vars(bootstrap)["_DeadlockError"],
        ModuleSpec=bootstrap.ModuleSpec,
        ExtensionFileLoader=external.ExtensionFileLoader,
    )
    sys.modules.update(dict.fromkeys(_IMPORTLIB, stand_in))
    return True


def run() -> None:
    gc.disable()
    lent = _lend_importlib()
    from shadewright import _command

    for name in _IMPORTLIB if lent else ():
        del sys.modules[name]
    _command.run()


if __name__ == "__main__":
    run()
