"""C's preprocessor, with the rules that GLSL and ESSL add. Both dialects use it."""

from shadewright.front.preprocess.directives import preprocess as preprocess
