"""The first compiled module of a command. What it imports comes straight from the shared library.

If first met as a parent, or by an uncompiled module, each of these packages would be looked for on disk.
"""

# ruff: noqa: F401
import shadewright._empty
import shadewright.api
import shadewright.cli
import shadewright.front
import shadewright.front.check
import shadewright.front.glsl
import shadewright.front.glsl.tables
import shadewright.front.lower
import shadewright.source
import shadewright.spirv
import shadewright.spirv.tables
from shadewright.cli.main import run as run
