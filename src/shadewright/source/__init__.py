"""Files, tokens, diagnostics and how they are shown."""

from shadewright.source.lines import location as location
