"""The `shadewright` command. Exit status: 0 done, 1 the input is wrong, 2 the call is wrong."""

from __future__ import annotations

import gc
import os
import sys

from shadewright import __version__
from shadewright._guard import WORKING
from shadewright._shim import Final
from shadewright.cli.arguments import HelpRequested, UsageError, columns
from shadewright.cli.outputs import report
from shadewright.source.diagnostics import CompileError

# Each is a module of this package with `main(argv) -> int`.
COMMANDS: Final = {
    "compile": "translate shaders to SPIR-V, HLSL, GLSL, WGSL or a C array",
    "check": "report errors, and check that the stages of a pipeline fit together",
    "reflect": "describe a shader's inputs, outputs and resources",
    "structs": "write host structs that match a shader's buffers",
    "graph": "draw a module's graph",
    "isa": "show AMD machine code, registers and occupancy",
    "build": "compile every variant that a shaders.toml lists",
    "format": "indent and space GLSL and HLSL files",
    "lsp": "run the language server for an editor",
    "glslc": "stand in for glslc",
    "glslang": "stand in for glslang",
    "dxc": "stand in for dxc -spirv",
    "spirv-cross": "stand in for spirv-cross",
}
# A link to the console script may have one of these names.
_DROP_INS: Final = ("glslc", "glslang", "dxc", "spirv-cross")
# These run for long, and need the garbage collector and an orderly exit.
_LONG_RUNNING: Final = ("build", "lsp")


def run() -> None:
    """The console script."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # the caller has closed it
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    called = os.path.basename(sys.argv[0]).removesuffix(".exe").removesuffix("Validator")
    argv = [called, *sys.argv[1:]] if called in _DROP_INS else sys.argv[1:]
    if argv and argv[0] in _LONG_RUNNING:
        gc.enable()
        sys.exit(main(argv))
    gc.disable()
    WORKING.exits_soon = True
    status = main(argv)
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:
        status = status or 1
    os._exit(status)  # freeing everything would take as long as a small compile


def main(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    try:
        return _dispatch(name, argv[1:])
    except HelpRequested as request:
        sys.stdout.write(request.args[0])
        return 0
    except CompileError as error:
        report(error.diagnostics)
        return 1
    except UsageError as mistake:
        command = f"shadewright {name}" if name in COMMANDS else "shadewright"
        sys.stderr.write(f"{command}: error: {mistake}\nRun '{command} --help' for the options.\n")
        return 2
    except BrokenPipeError:
        return 1
    except OSError as refusal:
        sys.stderr.write(f"{refusal.filename or 'shadewright'}: error: {refusal.strerror or refusal}\n")
        return 1
    except MemoryError:
        sys.stderr.write("shadewright: error: out of memory\n")
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as fault:
        if os.environ.get("SHADEWRIGHT_TRACEBACK"):
            raise
        sys.stderr.write(
            f"shadewright: internal compiler error: {fault!r}\n"
            "This is a fault in Shadewright. Please report it, with the traceback that SHADEWRIGHT_TRACEBACK=1 shows.\n"
        )
        return 70


def _dispatch(name: str, argv: list[str]) -> int:
    if name in ("--version", "-V"):
        sys.stdout.write(version() + "\n")
        return 0
    if name == "help" and argv:
        name, argv = argv[0], ["--help"]
    if name in ("--help", "-h", "help"):
        raise HelpRequested(_overview())
    if not name:
        sys.stderr.write(_overview())
        return 2
    if name not in COMMANDS:
        from shadewright.source.suggest import nearest

        meant = f"compile {name}" if os.path.isfile(name) else nearest(name, COMMANDS)
        raise UsageError(f"unknown command '{name}'" + (f"; did you mean '{meant}'?" if meant else ""))
    if name == "compile":
        import shadewright.cli.compile  # noqa: F401  (compiled, this comes from the shared library with no search)
    command = __import__(f"shadewright.cli.{name.replace('-', '_')}", fromlist=["main"])
    if name in _LONG_RUNNING:
        return int(command.main(argv))
    with WORKING:
        return int(command.main(argv))


def version() -> str:
    from shadewright.front import lexer

    mode = "interpreted" if (lexer.__file__ or "").endswith(".py") else "compiled with mypyc"
    return f"shadewright {__version__} ({mode}, Python {sys.version.split()[0]})"


def _overview() -> str:
    rows = [*COMMANDS.items(), ("--version", "show the version, and whether this build is compiled")]
    return (
        f"usage: shadewright COMMAND [options] FILE...\n\ncommands:\n{columns(rows)}\n"
        "Run 'shadewright COMMAND --help' for a command's options.\n"
    )
