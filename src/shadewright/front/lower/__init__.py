"""The checked tree to a SPIR-V graph. Nothing here knows the dialect."""
